"""A regular package, so that no installed package named `tests` hides it from the processes that tests start."""
