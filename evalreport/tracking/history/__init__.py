"""Earlier runs on file, and what changed since."""
