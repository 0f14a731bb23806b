"""From a config to an estimator that is safe to use."""
