"""A folder for each analysis: its result, how it is computed, its findings and its view."""
