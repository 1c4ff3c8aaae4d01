"""SDL's shader language.

Functions and structs may be used before their definitions, so `parser` first makes a tree of the whole file. One walk
over it then checks the rules and builds the IR: `declarations` for the file, `statements`, `expressions`, `operators`
and `calls` for a body, and `entry_points` for what a stage reads and writes.
"""
