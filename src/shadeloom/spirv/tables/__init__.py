"""The numbers of the SPIR-V grammar. Every module here but `search` is generated.

Numbers that code names are `Final` literals, which mypyc inlines. Those that are found by name are in `rows`.
"""

from shadeloom.spirv.tables.search import find_row

__all__ = ["find_row"]
