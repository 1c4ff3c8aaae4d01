"""GLSLC containers: what the Nintendo Switch's shader compiler writes for one program.

A container is a header, a table of sections and their payloads. `layouts`, `codes` and `flags` are the format's tables.
`sections` reads and writes the outer shell, and `reflection`, `code` and `debug` each do so for one kind of payload.
`queries` fills the reflection tables from a linked program, and `views` shows a container.

The format is known from a reconstructed header and from other people's readers, and some of it only by inference. What
rests on an inference never makes a file an error: it gives a warning, and the bytes ride along.
"""
