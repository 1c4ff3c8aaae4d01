"""The optimiser. `pipeline` says which passes run, and in what order."""
