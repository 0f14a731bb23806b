"""From scores to predicted classes."""
