"""Gates and history over simulated nights."""

import numpy as np
from scipy.special import expit

from benchmarks.verdicts import real
from benchmarks.verdicts.trials import Tables, rates
from evalreport import pipeline
from evalreport.config import Config
from evalreport.results.envelope import Results
from evalreport.tracking.gates.verdict import apply_gates
from evalreport.tracking.history.changes import describe_history
from evalreport.tracking.history.reference import Past
from evalreport.validation import load_config
from evalreport.workers import Workers

NIGHTS = 40


def _config(gate: dict, *models: str) -> Config:
    stored = {model: {"probability": model} for model in models}
    keys = {"dataset": {"target": "y"}, "models": stored, "metrics": "roc_auc", "sections": "gates"}
    return load_config(keys | {"gates": [{"metric": "roc_auc", **gate}]})


def _run(rng: np.random.Generator, config: Config, rows: int, past: Past, *noises: float) -> Results:
    drawn = rng.integers(0, len(real.log_odds("wages")), rows)
    odds = [real.log_odds("wages")[drawn] + noise * rng.normal(size=rows) for noise in noises]
    data = {"y": real.table("wages")[1][drawn], **dict(zip(config.models, map(expit, odds), strict=True))}
    results = pipeline.evaluate(config, pipeline.load(config, data), Workers(1)).results
    apply_gates(config, results, past)
    return results


def _nights(rng: np.random.Generator, rows: int, sure: bool, last_noise: float) -> list[float]:
    """The number of rows varies by a fifth from night to night. The noise grows steadily."""
    config, passed, runs = _config({"max_drop": 0.02, "sure": sure}, "m"), [], []
    for noise in last_noise * np.sqrt(np.linspace(0, 1, NIGHTS)):
        past = Past(passed[-1] if passed else None, passed=passed[-15:])
        runs.append(_run(rng, config, round(rows * rng.lognormal(0, 0.2)), past, noise))
        passed += runs[-1:] * runs[-1].passed
    history = describe_history(runs[-1], runs[:-1], NIGHTS - 1)
    told = [changes[0].verdict == "worse" for changes in (history.changes, history.over_trend)]
    failed = [
        any(gate.rule == rule and not gate.passed for gate in run.gates)
        for rule in ("max_drop", "usual_rows")
        for run in runs[1:]
    ]
    return [np.mean(failed[: NIGHTS - 1]), failed[NIGHTS - 2], *told, np.mean(failed[NIGHTS - 1 :])]


def _challenge(rng: np.random.Generator, rows: int, noise: float) -> list[float]:
    config = _config({"model": "new", "against": "old", "margin": 0.01}, "old", "new")
    (gate,) = (it for it in _run(rng, config, rows, Past(), 0.2, noise).gates if it.rule == "against")
    return [gate.passed, gate.reference - gate.value]


def tables(draws: int) -> Tables:
    """With `max_drop: 0.02` on new rows each night, and with `against` and a margin of 0.01."""
    rows = []
    for noise, model in ((0.0, "Unchanged"), (1.0, "Sliding by 0.06 in all")):
        for size, sure in ((1000, False), (1000, True), (10_000, False)):
            name = f"{model}, {size:,} rows{', `sure`' * sure}"
            *found, few = rates(_nights, draws // 2, size, sure, noise)
            rows.append([name, *found, f"{few:.1%}"])
    header = [
        "Model",
        "Nights that fail",
        "The last night fails",
        "“Worse” than the night before",
        "“Worse” over the trend",
    ]
    yield [[*header, "Too few rows"], *rows]
    found = [rates(_challenge, 2 * draws, 3000, noise) for noise in (0.2, 0.385, 0.5)]
    yield [
        ["The challenger is worse by", "It passes, on 3,000 rows"],
        *([f"{abs(gap):.3f}", passed] for passed, gap in found),
    ]
