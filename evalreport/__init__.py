"""Evaluate classifiers into one self-contained HTML report."""

__version__ = "0.1.0"
