"""The tallies that a task can provide and an analysis can need, each with the formulas that read it."""
