"""Features, identifiers, subjects, weights, groups and times."""
