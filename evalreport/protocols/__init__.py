"""What a task and an analysis must supply. Both are found by the names of their folders."""
