"""The models, config, seed, versions and data fingerprint."""

from collections import Counter
from typing import Any

from evalreport.report.view import ReportView
from evalreport.results.estimates import BASELINE


def build(report: ReportView) -> dict[str, Any]:
    infos = report.results.models
    models = {model: infos[model] for model in [*report.models, BASELINE] if model in infos}
    chosen = {model: Counter(map(_settings, info.chosen)).most_common() for model, info in models.items()}
    parameters = {model: _settings(info.parameters) for model, info in models.items()}
    return {"models": models, "parameters": parameters, "chosen": chosen, "settings": _settings}


def _settings(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
