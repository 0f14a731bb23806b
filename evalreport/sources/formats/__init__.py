"""A reader for each file format, from a `File` and a `Request` to a `Table`. `catalogue.py` lists them."""
