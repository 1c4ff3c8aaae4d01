"""SDL's shader bytecode, with the extension SLX1 that gives it types, variables and resources.

format    the numbers of tags, records and enumerations
records   bytes to a tree of records, and back
listing   that tree as text, for `dis`
reader    the tree to the IR, with `type_table` and `lifting`
writer    the IR to the tree, with `lowering`, `by_value` and `code`
"""
