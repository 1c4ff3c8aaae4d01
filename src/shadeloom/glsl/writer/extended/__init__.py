"""Writes what belongs to `ir.features`, and the stages, built-ins and modes that came with them.

Only a shader that uses any of it loads this package. Spellings and extensions come from the tables of `glsl.extended`.
"""
