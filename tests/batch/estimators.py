"""Classifiers that misbehave in the ways that a scheduled run has to survive."""

import hashlib
import os
import time
import warnings
from pathlib import Path

from sklearn.naive_bayes import GaussianNB


class Crashing(GaussianNB):
    def fit(self, X, y):
        os._exit(9)


class Deaf(GaussianNB):
    """Spends minutes inside one call to C, where Python cannot raise an interrupt."""

    def fit(self, X, y):
        Path(f"{os.getpid()}.pid").touch()
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)


class Stalling(GaussianNB):
    """Leaves a file named for its process in the folder `signs`, and waits until there is one named go."""

    def __init__(self, signs="."):
        super().__init__()
        self.signs = signs

    def fit(self, X, y):
        Path(self.signs, f"{os.getpid()}.pid").touch()
        while not Path(self.signs, "go").exists():
            time.sleep(0.02)
        warnings.warn("the gears are grinding", stacklevel=1)
        return super().fit(X, y)
