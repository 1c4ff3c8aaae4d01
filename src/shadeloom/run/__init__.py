"""The executor: runs the IR on NumPy, many invocations at a time.

`program` prepares each instruction once, as a closure. A `machine` runs those over one tile of invocations, which are
its *lanes*, under a mask. `calling`, `dispatching` and `rendering` cut the work into tiles, and `bindings` turns what
the caller gave into the memory that they share.
"""
