"""A reader for each file format, from a path and a `Request` to a `Table`. `catalogue.py` lists them."""
