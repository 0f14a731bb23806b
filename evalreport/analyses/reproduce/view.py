"""The models, config, seed, versions and data fingerprint."""

from collections import Counter
from typing import Any

from evalreport.report.view import ReportView
from evalreport.results.estimates import BASELINE
from evalreport.results.inputs import ModelInfo


def build(report: ReportView) -> dict[str, Any]:
    infos = report.results.models
    models = {model: infos[model] for model in [*report.models, BASELINE] if model in infos}
    chosen = {model: Counter(map(_settings, info.chosen)).most_common() for model, info in models.items()}
    parameters = {model: _settings(_not_in_steps(info)) for model, info in models.items()}
    return {"models": models, "parameters": parameters, "chosen": chosen, "settings": _settings}


def _not_in_steps(info: ModelInfo) -> dict[str, str]:
    shown = {item for step in info.steps for item in step.parameters.items()}
    return dict(item for item in info.parameters.items() if item not in shown)


def _settings(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
