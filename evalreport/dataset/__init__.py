"""A table with its roles settled: the `Dataset`, and the steps that build it."""
