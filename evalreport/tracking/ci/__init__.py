"""Files for CI systems."""
