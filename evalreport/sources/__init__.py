"""Files, built-in datasets and Python objects to one `Table` of Arrow columns."""
