"""Direct3D 9: shader models 1 to 3, as bytecode and as assembly, and the effects that hold them.

opcodes, registers, profiles   what exists, and in which profile
tokens                         words to instructions, and back
constant_table                 the names, types and defaults of the constants
assembler, disassembler        text to instructions, and back
rules                          what a profile allows, and a survey of what a shader uses
reader, lift/                  instructions to the IR
"""
