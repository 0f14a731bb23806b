"""Runs that write: many configs, the output folder, history, the index, and files for CI systems."""
