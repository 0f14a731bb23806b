"""Config files to written reports, one or many at a time."""
