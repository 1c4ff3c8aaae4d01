"""Random, well-defined GLSL programs, run by many routes that must agree. docs/testing.md gives the method."""
