"""Comparisons of stored predictions: in a few large groups, among many models, and with few positives."""

import numpy as np
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import evalreport
from benchmarks.verdicts import real
from benchmarks.verdicts.trials import Tables, rates, trials
from evalreport.results.envelope import Results


def _evaluate(truth: np.ndarray, odds: list[np.ndarray], metrics: list[str], **keys: object) -> Results:
    models = {f"m{at}": expit(each) for at, each in enumerate(odds)}
    return evalreport.evaluate(truth, probability=models, metrics=metrics, sections="metrics", **keys).results


def _rows(rng: np.random.Generator, source: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The truth, and the log-odds of a good model."""
    if source == "simulated":
        odds = rng.logistic(-0.8, 0.9, rows)
        return rng.random(rows) < expit(odds), odds
    drawn = rng.integers(0, len(real.log_odds(source)), rows)
    return real.table(source)[1][drawn], real.log_odds(source)[drawn]


def _in_groups(rng: np.random.Generator, source: str, groups: int, noises: tuple[float, float]) -> list[bool]:
    if source == "simulated":
        group, odds = np.arange(groups).repeat(400), rng.logistic(-0.8, 0.9, 400 * groups)
        truth = rng.random(len(group)) < expit(odds + 0.9 * rng.normal(size=groups)[group])
    else:
        rows, group = real.Clusters(source, groups, 0.45).rows(rng)
        truth, odds = real.table(source)[1][rows], real.log_odds(source)[rows]
    pair = [odds + noise * rng.normal(size=len(odds)) for noise in noises]
    results = _evaluate(truth, pair, ["roc_auc", "log_loss"], group=group)
    ours = [it.ahead is not None for it in results.comparisons if it.b != "baseline"]
    parts = [group == at for at in range(groups) if np.ptp(truth[group == at] * 1)]
    aucs = [[roc_auc_score(truth[part], each[part]) for part in parts] for each in pair]
    losses = [[np.logaddexp(0, np.where(truth, -each, each)[part]).mean() for part in parts] for each in pair]
    return [ours[0], stats.ttest_rel(*aucs).pvalue < 0.05, ours[1], stats.ttest_rel(*losses).pvalue < 0.05]


def _among_many(rng: np.random.Generator, source: str, rows: int, noises: list[float]) -> list[float]:
    truth, odds = _rows(rng, source, rows)
    results = _evaluate(truth, [odds + noise * rng.normal(size=rows) for noise in noises], ["roc_auc"])
    pairs = [it for it in results.comparisons if it.b != "baseline"]
    unadjusted = all(it.a == "m0" and it.p_value < 0.05 for it in pairs if "m0" in (it.a, it.b))
    values = [row.value for row in results.metrics if row.model != "baseline" and row.label is None]
    named = [results.winner == "m0", results.winner is not None, any(it.ahead for it in pairs)]
    return [unadjusted, *named, max(values) - np.mean(values), results.optimism or 0.0]


def _of_two(rng: np.random.Generator, source: str, rows: int, noise: float) -> list[float]:
    truth, odds = _rows(rng, source, rows)
    (pair, *_) = _evaluate(truth, [odds + it * rng.normal(size=rows) for it in (0.5, noise)], ["roc_auc"]).comparisons
    return [pair.ahead is not None, pair.difference * (1 if pair.a == "m0" else -1), (pair.high - pair.low) / 2]


def tables(draws: int) -> Tables:
    """How often a lead is found, and how often one is seen that is not there."""
    settings = [("simulated", 10, (0, 0.3)), ("simulated", 20, (0, 0.2)), ("flights", 12, (0, 0.25))]
    settings += [(source, groups, (0.5, 0.5)) for source, groups, _ in settings]
    yield [
        ["Groups", "ROC AUC", "t-test on the groups", "Log loss", "t-test on the groups"],
        *(
            [f"{it[1]}, {it[0]}, {'equal models' if it[2][0] else 'a true lead'}", *rates(_in_groups, draws, *it)]
            for it in settings
        ),
    ]
    fields = [("simulated", 15, 750, 0.9), ("wages", 20, 980, 1.0)]
    yield [
        ["Models", "Ahead of all, unadjusted", "Named the winner"],
        *(
            [
                f"The best of {count}, {source}",
                *rates(_among_many, draws // 2, source, rows, [0] + [noise] * (count - 1))[:2],
            ]
            for source, count, rows, noise in fields
        ),
    ]
    rows = []
    for source, count in [("simulated", 2), ("simulated", 3), ("mortgages", 10), ("wages", 20)]:
        *_, named, parted, flattered, said = rates(_among_many, draws, source, 300, [1] * count)
        rows.append([f"{count}, {source}", named, parted, f"{flattered:.3f}", f"{said:.3f}"])
    yield [
        [
            "Equal models, 300 rows",
            "A winner is named",
            "Any pair is parted",
            "The best is flattered by",
            "The page says",
        ],
        *rows,
    ]
    rows = []
    for source in ("simulated", "mortgages"):
        _, gap, half = trials(_of_two, draws, source, 400, 0.9).mean(axis=0)
        needed = round(400 * (half * 2.8016 / 1.96 / gap) ** 2)
        rows.append([source, f"{needed:,}", rates(_of_two, draws, source, needed, 0.9)[0]])
    yield [["Too close to call at 400 rows", "Rows for the true gap, by the page's formula", "Found with those"], *rows]
