"""`Dataset` to `Predictions`: splits, preprocessing, fits and stored predictions."""
