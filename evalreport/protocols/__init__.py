"""What a task and an analysis must supply. Both are found by their folders, so no other code imports one."""
