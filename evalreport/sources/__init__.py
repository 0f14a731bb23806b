"""Files, stores, databases, built-in datasets and Python objects to `Table`s of Arrow columns."""
