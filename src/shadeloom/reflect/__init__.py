"""What a host must know to use a shader.

`records` is public. A writer tells a `written.Reflector` what it did, and `building` makes the records from those notes
when someone asks. The rest works from the records alone: `merge` joins stages, `document` is JSON, `table` is for
people, `dtypes` and `packing` serve NumPy, and `structs` C and Rust.
"""
