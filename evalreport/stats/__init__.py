"""Intervals and paired tests for any metric, from its influence function. They know strata, not classes."""
