"""Cells as numbers, dates or categories."""
