"""`evalreport init`: a commented config for a table."""
