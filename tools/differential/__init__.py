"""Random, well-defined GLSL programs, run by many routes that must agree. docs/differential.md gives the method."""
