"""One reader for each kind of source. Each returns a `Table`; `formats.py` lists those for files."""
