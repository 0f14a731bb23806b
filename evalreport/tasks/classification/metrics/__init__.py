"""The metrics of classification."""
