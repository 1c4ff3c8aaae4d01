"""Direct3D 9 effects: shaders, with the parameters that feed them and the render states that go with them.

`xnb` takes an effect out of XNA's content files, with `lzx` and `lz4`. `reader` makes the `records` of an fx_2_0 file,
and `views` shows them. The effect compiler moves whatever depends only on parameters out of a shader and into a
`preshader`, which `evaluate` runs on the host and `fold` puts back into the shader.
"""
