"""Fixtures that train and predict."""

import numpy as np
import pandas as pd
import pytest

from evalreport.dataset.assembly import load_dataset
from evalreport.training.stage import predict
from evalreport.validation import load_config
from evalreport.workers import Workers


@pytest.fixture(scope="session")
def predictions():
    """Predictions for config keys. Without a built-in dataset, `data` holds the target as column y."""

    def make(data=None, *, dataset=None, allow_code=False, workers=None, **keys):
        dataset = dataset if data is None else {"target": "y", **(dataset or {})}
        config = load_config({"dataset": dataset, "sections": ["metrics"], **keys}, allow_code=allow_code)
        return predict(config, load_dataset(config, data), workers or Workers(1))

    return make


@pytest.fixture
def table():
    """Two classes that depend on x and colour, but not on noise."""
    rng = np.random.default_rng(0)
    x, colour = rng.normal(size=300), rng.choice(["crimson", "teal", "ochre"], 300)
    y = (x + 1.5 * (colour == "crimson") + rng.normal(size=300) > 1).astype(int)
    return pd.DataFrame({"x": x, "noise": rng.normal(size=300), "colour": colour, "y": y})
