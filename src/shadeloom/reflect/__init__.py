"""What a host must know to use a shader.

`records` is public, and `written` has how a writer fills it in. The rest works from the records alone: `merge` joins
stages, `document` is JSON, `table` is for people, `dtypes` and `packing` serve NumPy, and `structs` C and Rust.
"""
