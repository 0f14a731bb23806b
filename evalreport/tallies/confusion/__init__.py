"""Counts of predicted labels against true ones."""
