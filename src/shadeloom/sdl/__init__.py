"""SDL's shader language, its bytecode, and the preset for SDL3's GPU API.

dialect      how the language's preprocessor differs from C's
language/    from source text to the IR
bytecode/    the reader, the listing and the writer
operations   the operators, constructors and intrinsics that both formats have
interface    the stage variables and resources that both declare
instances    a copy of a shared function for each entry point that needs its own
resources    sorts any shader's resources into SDL's lists, with `textures` and `instance_ids`
slots        the numbers that SDL gives those lists in each API
preset       `preset="sdl3"`, which holds a shader to SDL's limits
shadercross  the reflection format of SDL_shadercross
"""
