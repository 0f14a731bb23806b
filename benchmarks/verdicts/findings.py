"""Each finding and each found role, where it is due and where it is not."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, logit

import evalreport
from benchmarks.verdicts import real
from benchmarks.verdicts.trials import Tables, rates
from evalreport.results.envelope import Results

Rng = np.random.Generator


def _stored(truth: np.ndarray, odds: np.ndarray, **keys: Any) -> Results:
    return evalreport.evaluate(truth, probability=expit(odds), sections="calibration", **keys).results


def _trained(data: dict[str, Any], model: Any = "lda") -> Results:
    return evalreport.run({"dataset": {"target": "y"}, "model": model, "sections": "metrics"}, data, jobs=1).results


def _draw(rng: Rng, rows: int, centre: Any = -1.0) -> tuple[np.ndarray, np.ndarray]:
    odds = centre + rng.logistic(0, 0.8, rows)
    return rng.random(rows) < expit(odds), odds


def _real(rng: Rng, name: str, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    drawn = rng.permutation(len(real.log_odds(name)))[:rows]
    return real.table(name)[0][drawn], real.table(name)[1][drawn], real.log_odds(name)[drawn]


def sliced(rng: Rng, values: int, shift: float = 0, noise: float = 0, metric: str = "roc_auc") -> Results:
    """Real wages in random slices, of which the first may get lower or noisier scores."""
    (_, truth, odds), part = _real(rng, "wages", 3000), rng.integers(0, values, 3000)
    return _stored(
        truth, odds + (part == 0) * (noise * rng.normal(size=3000) - shift), slices={"s": part}, metrics=metric
    )


def prevalences(rng: Rng, follows: bool, metric: str) -> Results:
    """Slices in which the model ranks equally well. Its probabilities follow their prevalence, or do not."""
    rate = np.array([0.05, 0.2, 0.35, 0.45]).repeat(1500)
    truth = rng.random(6000) < rate
    odds = 1.3 * (rng.normal(size=6000) + 1.3 * (truth - 0.5)) + logit(rate if follows else 0.3)
    return _stored(truth, odds, slices={"s": rate}, metrics=metric)


def bands(rng: Rng, own: float) -> Results:
    """A model that knows each band's rate, and `own` much else."""
    band, rest = rng.integers(0, 5, 4000), rng.normal(size=4000)
    odds = (band - 3) * 0.6 + own * rest
    return _stored(rng.random(4000) < expit(odds), odds + 0.01 * rest, slices={"s": band})


def calibrated(rng: Rng, rows: int, centre: float, slope: float = 1) -> Results:
    truth, odds = _draw(rng, rows, centre)
    stretched = odds / slope
    shifts = np.linspace(-8, 8, 321)
    return _stored(
        truth, stretched + min(shifts, key=lambda it: abs(expit(stretched + it).mean() - expit(odds).mean()))
    )


def noise(rng: Rng, is_trained: bool, skill: float = 0) -> Results:
    truth = rng.random(400) < 0.35
    columns = rng.normal(size=(5, 400)) + skill * truth
    return (
        _trained({"y": truth, **dict(zip("abcde", columns, strict=True))}) if is_trained else _stored(truth, columns[0])
    )


def marked(rng: Rng, share: float, strays: float) -> Results:
    """Real mortgages, with a column that marks a share of the denials, and some of the others."""
    features, truth, _ = _real(rng, "mortgages", 2000)
    mark = rng.random(2000) < np.where(truth, share, strays)
    return _trained(
        {"y": truth, "mark": mark * rng.integers(1, 500, 2000), **dict(zip("abcdef", features.T, strict=True))}
    )


def repeated(rng: Rng, spread: float, name: str = "ref") -> Results:
    """250 codes of eight rows each, whose log-odds have a spread."""
    code = rng.permutation(2000) // 8
    truth = rng.random(2000) < expit(rng.normal(0, spread, 250)[code] - 0.5)
    return _trained({"y": truth, name: [f"K{it:04}" for it in code], "x": rng.normal(size=2000) + truth})


def dated(rng: Rng, spread: float, explained: float = 0) -> Results:
    """A year of rows whose log-odds jump about once a week."""
    day = rng.integers(0, 365, 2500)
    truth = rng.random(2500) < expit(rng.normal(0, spread, 366)[(rng.random(365) < 0.15).cumsum()[day]])
    data = {"y": truth, "date": np.datetime64("2023-01-01") + day, "x": rng.normal(size=2500) + explained * truth}
    return _trained(data, {"type": "decision_tree", "params": {"min_samples_leaf": 15}})


def raises(code: str, severity: str | None = None) -> Callable[[Results], bool]:
    """Whether a finding is among the results."""
    return lambda results: any(it.code == code and severity in (None, it.severity) for it in results.findings)


GAP, WEAK, LEAK, OFF = map(raises, ("subgroup_gap", "weak_slice", "leakage", "miscalibrated"))
NO_SKILL = raises("no_better_than_baseline", "critical")
# What is claimed, in what setting, whether rightly, the world, and how to read the claim.
CASES: list[tuple[str, str, bool, Any, Any]] = [
    ("`subgroup_gap`", "Log-odds lower by 1 in one of 5 slices", True, lambda rng: sliced(rng, 5, shift=1), GAP),
    ("`subgroup_gap`", "2 random slices", False, lambda rng: sliced(rng, 2), GAP),
    ("`subgroup_gap`", "25 random slices", False, lambda rng: sliced(rng, 25), GAP),
    ("`weak_slice`", "ROC AUC lower by 0.11 in one of 5 slices", True, lambda rng: sliced(rng, 5, noise=1.6), WEAK),
    ("`weak_slice`", "The same, led by F1", True, lambda rng: sliced(rng, 5, noise=1.6, metric="f1"), WEAK),
    ("`weak_slice`", "No skill within 5 bands", True, lambda rng: bands(rng, 0), WEAK),
    ("`weak_slice`", "Some skill within them", False, lambda rng: bands(rng, 0.4), WEAK),
    ("`weak_slice`", "25 random slices", False, lambda rng: sliced(rng, 25), WEAK),
    ("`weak_slice`", "Only prevalence differs, F1", False, lambda rng: prevalences(rng, False, "f1"), WEAK),
    ("`weak_slice`", "The same, and the scores follow it", False, lambda rng: prevalences(rng, True, "f1"), WEAK),
    (
        "`miscalibrated`",
        "Slope 0.5, 10,000 rows, 3% positive",
        True,
        lambda rng: calibrated(rng, 10_000, -4.4, 0.5),
        OFF,
    ),
    ("`miscalibrated`", "Perfect, the same rows", False, lambda rng: calibrated(rng, 10_000, -4.4), OFF),
    ("`miscalibrated`", "Perfect, 100 rows", False, lambda rng: calibrated(rng, 100, -1), OFF),
    (
        "“Off by”",
        "Perfect, 100 rows",
        False,
        lambda rng: calibrated(rng, 100, -1),
        lambda it: it.calibration["model"].ece.low > 0,
    ),
    ("No skill", "Stored noise, 400 rows", True, lambda rng: noise(rng, False), NO_SKILL),
    ("No skill", "LDA on noise, 400 rows", True, lambda rng: noise(rng, True), NO_SKILL),
    ("No skill", "LDA with a ROC AUC of 0.66", False, lambda rng: noise(rng, True, 0.3), NO_SKILL),
    (
        "`leakage`",
        "A column marks 70% of a class, and 0.3% of the rest",
        True,
        lambda rng: marked(rng, 0.7, 0.003),
        LEAK,
    ),
    ("`leakage`", "It marks 70%, and 5% of the rest", False, lambda rng: marked(rng, 0.7, 0.05), LEAK),
    ("A group", "Codes that mostly decide the class", True, lambda rng: repeated(rng, 2.5), lambda it: it.split.group),
    ("A group", "Codes with a modest effect", False, lambda rng: repeated(rng, 0.7), lambda it: it.split.group),
    ("A time", "Strong streaks", True, lambda rng: dated(rng, 2.0), lambda it: it.split.time),
    ("A time", "Streaks that a feature explains", False, lambda rng: dated(rng, 2.0, 3), lambda it: it.split.time),
    ("A time", "No streaks", False, lambda rng: dated(rng, 0), lambda it: it.split.time),
]


def _claimed(rng: Rng, world: Any, read: Any) -> bool:
    return bool(read(world(rng)))


def tables(draws: int) -> Tables:
    """How often each claim is made."""
    yield [
        ["Claim", "Setting", "Due", "Made"],
        *(
            [claim, setting, "yes" if due else "no", rates(_claimed, draws // 2, *how)]
            for claim, setting, due, *how in CASES
        ),
    ]
