"""What a run gives on request, since it holds data: the refitted model, and the held-out predictions."""
