"""Columns that hold a vector of numbers in each cell."""
