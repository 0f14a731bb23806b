"""Models that are not trained here: their scores exist already, and only the decisions remain to be made."""

from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import replace as revise
from numpy.typing import NDArray

from evalreport.config import Config, ModelConfig
from evalreport.dataset import Categories, Dataset
from evalreport.metrics import choose_threshold
from evalreport.models.layout import Layout
from evalreport.models.thresholds import (
    CROSS_FIT_FOLDS,
    cross_fit,
    cut,
    default_decision,
    describe,
    learns_from_truth,
)
from evalreport.predictions import Floats, ModelRun, Output, Sample
from evalreport.results import ModelInfo


def stored_abilities(output: Output, config: Config) -> set[str]:
    """What stored predictions can be scored on, once they are cut."""
    has_scores = output.score is not None
    has_labels = output.predicted is not None or output.is_probability or config.threshold is not None
    able = {"labels": has_labels, "scores": has_scores, "probabilities": has_scores and output.is_probability}
    return {ability for ability, has in able.items() if has}


def stored_run(name: str, config: Config, dataset: Dataset, layout: Layout) -> ModelRun:
    """A model's stored columns on the scored rows."""
    output = dataset.stored[name] if layout.distinct is None else dataset.stored[name].take(layout.distinct)
    output, threshold, decision = default_decision(output, dataset.sample)
    info = ModelInfo(kind="stored", description=_description(config.models[name]), decision=decision)
    return decided(ModelRun(info, output, threshold), config, dataset, layout)


def decided(run: ModelRun, config: Config, dataset: Dataset, layout: Layout) -> ModelRun:
    """A run over each scored row once, under the config's threshold and laid out like the others."""
    rule, sample, output = config.threshold, layout.distinct_sample, run.output
    if rule is None or output.score is None:
        return replace(run, output=layout.repeated(output))
    threshold = choose_threshold(rule, sample, output.score)
    cuts: float | Floats = threshold
    where = ""
    if learns_from_truth(rule):
        cuts = cross_fit(rule, sample, output.score, _ties(dataset, layout), config.seed)
        where = f". Each of {CROSS_FIT_FOLDS} parts of the rows is cut at a threshold chosen on the others"
    info = revise(run.info, decision=describe(rule, where))
    return replace(run, info=info, output=layout.repeated(cut(output, cuts, sample)), threshold=threshold)


def check_enough_to_choose(config: Config, dataset: Dataset, sample: Sample) -> None:
    """Choosing on some rows and scoring on others needs each class in two places."""
    for code, name in enumerate(dataset.classes):
        is_member = sample.truth == code
        count = (
            np.count_nonzero(is_member)
            if sample.group is None
            else np.count_nonzero(np.bincount(sample.group[is_member]))
        )
        if count < 2:
            unit = "row" if sample.group is None else "group"
            raise config.error(
                ("threshold",),
                f'class "{name}" has {f"only one {unit}" if count else "no rows"}, so a threshold cannot be chosen on '
                "some rows and scored on others. Give a number, such as threshold: 0.5.",
            )


def _ties(dataset: Dataset, layout: Layout) -> list[NDArray[Any]]:
    """All else by which the report tells two rows apart."""
    columns = [each.codes if isinstance(each, Categories) else each for each in dataset.slices.values()]
    if len(dataset.stored) > 1:
        columns += [
            part for each in dataset.stored.values() for part in (each.score, each.predicted) if part is not None
        ]
    return columns if layout.distinct is None else [column[layout.distinct] for column in columns]


def _description(settings: ModelConfig) -> str:
    words = {"probability": "probabilities", "score": "scores", "predicted": "labels", "confidence": "confidence"}
    parts = []
    for key in settings.given(*words):
        columns = getattr(settings, key)
        if isinstance(columns, dict):
            parts.append(f"{words[key]} in a column for each class")
        else:
            parts.append(f'{words[key]} in column{"s" if "*" in columns else ""} "{columns}"')
    return f"Stored {' and '.join(parts)}"
