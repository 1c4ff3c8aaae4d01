"""What the extensions for modern Vulkan add to GLSL: subgroups, sized numbers, references, mesh shaders and rays.

The rest of the reader calls in here only when it meets such a word or type, so other sources never import this. The
keywords and the two tables of built-ins add rows to the ordinary ones. The other modules have the rules, by subject.
"""
