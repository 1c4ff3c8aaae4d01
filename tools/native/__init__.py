"""What `setup.py` uses to build the compiled modules. It loads these files by their paths."""
