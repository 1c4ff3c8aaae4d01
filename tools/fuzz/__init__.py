"""Feeds damaged files to each of shadeloom's readers. Every one must end in a result or a `shadeloom.Error`.

    python -m tools.fuzz READER... [--seconds N] [--corpus FOLDER] [--seed N] [--keep FOLDER]
    python -m tools.fuzz --replay FOLDER

`reader.py` says what a reader's module supplies, and lists them. `campaign.py` makes the mutants, and `judging.py` runs
one. The readers' modules share `originals.py`, the mutators in `text.py` and `words.py`, `steps.py` and `shrinking.py`.
"""
