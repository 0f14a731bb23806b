"""A folder for each kind of prediction problem. Each defines `TASK`, and is found by its name."""
