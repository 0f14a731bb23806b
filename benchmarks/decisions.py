"""How often the cost's interval, its paired test and a sure threshold are wrong. It takes some minutes.

In a `Market` the scores are binormal, so every true value is known in closed form.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

import evalreport
from evalreport.config import ThresholdConfig
from evalreport.dataset.assembly import load_dataset
from evalreport.stats.influence import Undefined
from evalreport.stats.measure import estimate, point_value
from evalreport.stats.paired import PairedSide, compare
from evalreport.tallies.cost import rests_on_few_rows
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored
from evalreport.tasks.classification.decisions.choice import choose_threshold
from evalreport.tasks.classification.metrics.catalogue import CATALOGUE
from evalreport.training.stage import predict
from evalreport.validation import load_config
from evalreport.workers import Workers

COST = CATALOGUE.find("cost")
DESIGNS = ("plain", "weights", "groups")
TAILS = {"Constant": 0.0, "Lognormal, σ = 1": 1.0, "Lognormal, σ = 2": 2.0}
SIZES = (100, 1_000, 10_000)
GROUP_SIZE = 5
AIMS = (("recall", 0.9), ("precision", 0.8))
FOREST = {"type": "random_forest", "params": {"n_estimators": 30}}


@dataclass(frozen=True)
class Market:
    """A false alarm costs 1. The misses cost, on average, as much in all as flagging every row would."""

    prevalence: float
    shift: float  # of the positives' scores, in standard deviations
    design: str = "plain"
    tail: float = 0.0  # the standard deviation of the logarithm of a miss's cost

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[ClassSample, list[np.ndarray]]:
        """A sample, and the scores of two equally good models that share half of their noise."""
        group = np.arange(rows) // GROUP_SIZE if self.design == "groups" else None

        def noise() -> np.ndarray:
            own = rng.normal(size=rows)
            return own if group is None else (own + rng.normal(size=rows)[group]) / np.sqrt(2)

        truth = (ndtr(noise()) < self.prevalence).astype(np.int8)
        weight = rng.lognormal(0, 0.7, rows) if self.design == "weights" else None
        sample, miss = ClassSample(truth, 2, 1, weight=weight, group=group), 1 / self.prevalence - 1
        if self.tail:
            sample = replace(sample, stake=np.where(truth, miss * np.exp(self.tail * noise() - self.tail**2 / 2), 1.0))
        else:
            sample = replace(sample, prices=(1.0, miss))
        shared = noise()
        return sample, [self.shift * truth + (shared + noise()) / np.sqrt(2) for _ in range(2)]

    def cost(self, threshold: float) -> float:
        """The true cost per row."""
        return (1 - self.prevalence) * float(ndtr(-threshold) + ndtr(threshold - self.shift))

    def rate(self, name: str, threshold: float) -> float:
        """The true recall or precision; NaN if nothing is flagged."""
        hits, alarms = self.prevalence * ndtr(self.shift - threshold), (1 - self.prevalence) * ndtr(-threshold)
        return float(hits / self.prevalence if name == "recall" else hits / (hits + alarms) if hits else np.nan)


def _cut(sample: ClassSample, score: np.ndarray, threshold: float) -> ClassScored:
    return ClassScored(sample, ClassOutput((score >= threshold).view(np.int8)))


def _constant(sample: ClassSample, answer: int) -> ClassScored:
    return ClassScored(sample, ClassOutput(np.broadcast_to(np.int8(answer), sample.size)))


def cost_trial(market: Market, rows: int, rng: np.random.Generator) -> list[float]:
    """Whether the cost's interval and the saving's hold the truth, and whether equally costly models are told apart.

    Those have the same threshold, and then trade misses for false alarms. Last comes whether the page would warn.
    """
    sample, (one, other) = market.draw(rows, rng)
    middle = market.shift / 2
    model = _cut(sample, one, middle)
    found, true = estimate(COST, model), market.cost(middle)

    def holds(a: ClassScored, b: ClassScored, difference: float) -> float:
        try:
            low, high = compare(PairedSide(COST, a), PairedSide(COST, b)).bounds()
        except Undefined:
            return np.nan
        return low <= difference <= high

    return [
        np.nan if found.low is None else found.low <= true <= found.high,
        *(holds(model, _constant(sample, answer), true - (1 - market.prevalence)) for answer in (0, 1)),
        1 - holds(model, _cut(sample, other, middle), 0),
        1 - holds(_cut(sample, one, middle - 0.5), _cut(sample, other, middle + 0.5), 0),
        rests_on_few_rows(model),
    ]


def cost_table(draws: int) -> Iterator[str]:
    """Means over the markets, with the worst of them in brackets."""
    yield "| A miss's cost | Rows | Holds the cost | Holds the saving | Like models told apart | Unlike ones | Warns |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for (name, tail), rows in product(TAILS.items(), SIZES):
        rng, count = np.random.default_rng([rows, int(tail)]), draws // (2 if rows > 1_000 else 1)
        markets = [Market(*each, tail) for each in product((0.05, 0.3), (1.0, 2.5), DESIGNS)]
        rates = np.array([np.nanmean([cost_trial(it, rows, rng) for _ in range(count)], axis=0) for it in markets])
        cells = [f"{part.mean():.1%} ({part.min():.1%})" for part in (rates[:, 0], rates[:, 1:3])]
        cells += [f"{part.mean():.1%} ({part.max():.1%})" for part in (rates[:, 3], rates[:, 4])]
        yield f"| {name} | {rows:,} | {' | '.join(cells)} | {rates[:, 5].mean():.0%} |"


def rate_trial(market: Market, rows: int, name: str, aim: float, rng: np.random.Generator) -> list[float]:
    """The true rate at the plain threshold and at the sure one, which is NaN if no cut-off was sure."""
    sample, (score, _) = market.draw(rows, rng)
    plain, sure = (choose_threshold(ThresholdConfig(**{name: aim}, sure=it), sample, score) for it in (False, True))
    return [market.rate(name, plain), market.rate(name, sure) if score.min() <= sure <= score.max() else np.nan]


def rate_table(draws: int) -> Iterator[str]:
    """A threshold that flags every row for recall, or none for precision, breaks no promise."""
    yield "| Aim | Rows | Design | Holds, plain | Holds, `sure` | No cut-off is sure | Mean rate, `sure` |"
    yield "|---|--:|---|--:|--:|--:|--:|"
    for (name, aim), rows, design in product(AIMS, (300, 3_000), DESIGNS):
        rng, market = np.random.default_rng(rows), Market(0.3, 2.0, design)
        plain, sure = np.array([rate_trial(market, rows, name, aim, rng) for _ in range(4 * draws)]).T
        shares = [np.mean(plain >= aim), np.mean(~(sure < aim)), np.isnan(sure).mean(), np.nanmean(sure)]
        yield f"| {name} {aim} | {rows:,} | {design} | {' | '.join(f'{share:.1%}' for share in shares)} |"


def trained_table(draws: int) -> Iterator[str]:
    """A threshold chosen in inner folds of 1,000 rows, for the model fitted to all. 20,000 more are the truth."""
    yield "| Learner | Aim | Holds, plain | Holds, `sure` |"
    yield "|---|---|--:|--:|"
    learners = {"logistic regression": "logistic_regression", "forest": FOREST}
    for (learner, model), (name, aim) in product(learners.items(), AIMS):
        rng, rates = np.random.default_rng(0), []
        for _ in range(draws // 4):
            x = rng.normal(size=(21_000, 4))
            data = {f"x{at}": column for at, column in enumerate(x.T)}
            data["y"] = (2 * x[:, 0] + x[:, 1] + x[:, 2] * x[:, 3] + rng.logistic(size=len(x)) > 1.5).astype(int)
            data["part"] = np.where(np.arange(len(x)) < 1_000, "train", "test")
            keys = {"model": model, "split": {"column": "part"}, "metrics": [name], "sections": ["metrics"]}
            rates.append([_held_out(data, keys | {"threshold": {name: aim, "sure": it}}) for it in (False, True)])
        plain, sure = (~(np.array(rates) < aim)).mean(axis=0)
        yield f"| {learner} | {name} {aim} | {plain:.0%} | {sure:.0%} |"


def _held_out(data: dict[str, np.ndarray], keys: dict[str, object]) -> float:
    config = load_config({"dataset": {"target": "y", "group": False, "time": False}} | keys)
    found = predict(config, load_dataset(config, data), Workers(1))
    scored = ClassScored(found.sample, next(iter(found.models.values())).output)
    return point_value(CATALOGUE.find(found.metrics[0]), scored)


def loans_table(draws: int) -> Iterator[str]:
    """Real loans, drawn with replacement so that the table is the population. A miss costs the loan's amount.

    The slices are random but for their stakes, which are ten times as high in one, so no slice is truly weak. Then
    the scores of that slice are reversed in order, which leaves the model no skill there.
    """
    data = Path(__file__).parents[1] / "configs/data"
    loans = pd.read_csv(data / "credit_scores.csv")
    loans["amount"] = pd.read_csv(data / "credit.csv").Amount.to_numpy()[loans.id - 1]
    bad, flagged = loans.Status == "bad", loans.scorecard >= 0.2
    true = np.where(bad, loans.amount * ~flagged, 250 * flagged).mean()
    config = {
        "dataset": {"target": "Status", "positive": "bad", "group": False},
        "model": {"probability": "scorecard"},
        "threshold": {"value": 0.2, "costs": {"false_positive": "alarm", "false_negative": "amount"}},
        "metrics": ["cost"],
        "sections": ["threshold"],
        "slices": ["size"],
    }
    yield "| Rows | Holds the cost | Holds the saving | A sound slice is called weak | One without skill is |"
    yield "|--:|--:|--:|--:|--:|"
    for rows in (200, 2_000):
        rng, found = np.random.default_rng(rows), []
        for _ in range(draws):
            drawn = loans.sample(rows, replace=True, random_state=rng).assign(size=rng.choice(list("abcd"), rows))
            scale = np.where(drawn["size"] == "a", 10, 1) / 3.25
            drawn = drawn.assign(amount=drawn.amount * scale, alarm=250 * scale)
            spoilt = drawn.assign(scorecard=np.where(scale > 1, drawn.scorecard[::-1], drawn.scorecard))
            results, other = (evalreport.run(config, each).results for each in (drawn, spoilt))
            study, cost = results.threshold_study, results.overall("model", "cost")
            blind = 250 * (~bad).mean() if study.baseline_flags == "all" else (loans.amount * bad).mean()
            pair, is_weak = study.against_baseline["model"], any(value.weak for value in results.slices[0].values)
            holds = cost.low <= true <= cost.high, pair.low <= true - blind <= pair.high
            found.append([*holds, is_weak, bool(other.slices[0].values[0].weak)])
        yield f"| {rows:,} | {' | '.join(f'{share:.1%}' for share in np.mean(found, axis=0))} |"


TABLES = {"cost": cost_table, "loans": loans_table, "rates": rate_table, "trained": trained_table}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--draws", type=int, default=500)
    options = parser.parse_args()
    for table in options.tables:
        for line in TABLES[table](options.draws):
            print(line, flush=True)
        print()
