"""Models that are not trained here: their scores exist already, and only the decisions remain to be made."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from evalreport.config import Config, ModelConfig
from evalreport.core.rows import Categories, Output
from evalreport.dataset.dataset import Dataset
from evalreport.protocols.estimator import Decision
from evalreport.results.inputs import ModelInfo
from evalreport.training.predictions import ModelRun
from evalreport.training.splitting.layout import Layout


def stored_run(name: str, config: Config, dataset: Dataset, layout: Layout) -> ModelRun:
    """A model's stored columns on the scored rows."""
    output = dataset.stored[name] if layout.distinct is None else dataset.stored[name].take(layout.distinct)
    output, threshold, decision = decide_given(name, output, config, dataset, layout)
    return ModelRun(
        ModelInfo(kind="stored", description=_description(dataset.models[name]), decision=decision), output, threshold
    )


def decide_given(name: str, output: Output, config: Config, dataset: Dataset, layout: Layout) -> Decision:
    """From answers for each scored row once, to decisions that are laid out like the other models'."""
    rule, sample, settings, before = dataset.task.decisions, layout.distinct_sample, dataset.models[name], None
    if settings.calibrate:
        output, before = rule.calibrated(
            sample, output, settings.calibrate, not settings.is_stored, _ties(dataset, layout), config.seed
        )
    is_stored = settings.is_stored or bool(settings.calibrate)  # a fitted model's own `predict` no longer decides
    found = rule.of_given(sample, output, is_stored, _ties(dataset, layout), config.seed)
    sentence = " ".join(filter(None, [before, found.sentence])) or None
    return Decision(layout.repeated(found.output), found.threshold, sentence)


def _ties(dataset: Dataset, layout: Layout) -> Iterator[NDArray[Any]]:
    """All else by which the report tells two rows apart."""
    columns = [each.codes if isinstance(each, Categories) else each for each in dataset.slices.values()]
    if len(dataset.stored) > 1:
        columns += [part for each in dataset.stored.values() for part in reversed(each.arrays.values())]
    return (column if layout.distinct is None else column[layout.distinct] for column in columns)


def _description(settings: ModelConfig) -> str:
    words = {"probability": "probabilities", "logits": "logits", "score": "scores"}
    words |= {"predicted": "labels", "confidence": "confidence"}
    parts = []
    for key in settings.given(*words):
        columns = getattr(settings, key)
        if isinstance(columns, dict):
            parts.append(f"{words[key]} in a column for each class")
        else:
            parts.append(f'{words[key]} in column{"s" if "*" in columns else ""} "{columns}"')
    return f"Stored {' and '.join(parts)}"
