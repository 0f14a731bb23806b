"""`Predictions` to `Results`: a file for each part of the report."""
