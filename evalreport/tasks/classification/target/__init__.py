"""The classes of a target column, and stored predictions of them."""
