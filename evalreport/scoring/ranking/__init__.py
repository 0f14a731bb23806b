"""Scores in sorted order."""
