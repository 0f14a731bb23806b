"""Models that come fitted: loaded safely, and given their columns as they were fitted on them."""
