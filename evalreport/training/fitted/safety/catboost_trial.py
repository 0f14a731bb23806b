"""CatBoost's format cannot be checked from outside, so a model is first applied in a process that may die."""

import tempfile
from contextlib import suppress
from importlib import import_module

from evalreport.training.fitted.safety.schema import DamageError
from evalreport.workers.process import Died, Process


def try_catboost(blobs: list[bytes]) -> None:
    """Raises `DamageError` if loading or applying one of some serialised models ends the process."""
    with tempfile.TemporaryFile() as log:
        process = Process(log=log)
        try:
            process.call(_apply, blobs)
        except Died:
            raise DamageError("CatBoost crashes on its model") from None
        finally:
            process.kill()


def _apply(blobs: list[bytes]) -> None:
    """Its trees are oblivious, so any row meets every split."""
    for blob in blobs:
        with suppress(Exception):  # an error is raised again when the model is loaded or applied in earnest
            model = import_module("catboost").CatBoost().load_model(blob=blob)
            texts = {*model.get_cat_feature_indices(), *model.get_text_feature_indices()}
            places = range(len(model.feature_names_))
            model.predict(
                [[str(it) if at in texts else it for at in places] for it in (-1e30, 0, 1, 1e30)], thread_count=1
            )
