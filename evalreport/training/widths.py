"""How wide preprocessing lets a matrix grow. `init` reads these without importing scikit-learn."""

MOST_LEVELS = 64  # a column with more categories is target-encoded
MOST_ONE_HOT_CELLS = 50_000_000  # past this, so are the widest of the other columns
MOST_TARGETS = 10  # target encoding takes a column for each stratum, so the rarer strata share one
MOST_TERMS = 50_000  # of a text
MOST_DENSE_TERMS = 300  # for a model that takes no sparse matrix
