"""The split that a config asks for."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
from msgspec.structs import replace as revise

from evalreport.config import Config, SplitConfig
from evalreport.core.errors import ConfigError
from evalreport.dataset.dataset import Dataset
from evalreport.results.inputs import SplitInfo
from evalreport.stats.sampling import stratified_ranks
from evalreport.training.splitting.folds import Fold, Split, Subset


def all_rows(dataset: Dataset) -> Subset:
    """Every row of a dataset."""
    return Subset(np.arange(len(dataset.sample.strata)), _for_splitting(dataset).sample, dataset.time)


def _for_splitting(dataset: Dataset) -> Dataset:
    """Beside a time, a group that was only found reaches the intervals but not the split.

    Later rows of known subjects are what such a model will meet, and a panel would have no rows left to train on.
    """
    if dataset.time is None or "group" not in dataset.info.found:
        return dataset
    return replace(dataset, sample=replace(dataset.sample, group=None), info=revise(dataset.info, group=None))


def make_splits(config: Config, dataset: Dataset, *, training: bool) -> tuple[Split, Split | None]:
    """The split that is reported on and, where a holdout has folds too, the cross-validation of its training rows."""
    settings = config.split or SplitConfig.model_validate({})
    if not (training or settings.has_holdout):
        count = dataset.sample.size
        return Split([], SplitInfo(kind="all_rows", description=f"all {count:,} rows", test_rows=count)), None
    splitter = _Splitter(config, _for_splitting(dataset), settings, training)
    rows = all_rows(dataset)
    if not settings.has_holdout:
        return splitter.cross_validation(rows), None
    holdout = splitter.holdout(rows)
    if settings.folds and training:
        return holdout, splitter.cross_validation(rows.take(holdout.folds[0].train))
    return holdout, None


@dataclass(frozen=True)
class _Splitter:
    config: Config
    dataset: Dataset
    settings: SplitConfig
    training: bool

    def error(self, message: str, *keys: str) -> ConfigError:
        return self.config.error(("split", *keys), message)

    def holdout(self, rows: Subset) -> Split:
        if (is_test := self.dataset.is_test) is not None:
            fold = Fold(rows.index[~is_test], rows.index[is_test])
            self.check_given(fold)
            how = "of a separate test file" if self.settings.test else f'marked test in column "{self.settings.column}"'
        else:
            fold = self.hold_out_share(rows)
            how = f"held out ({len(fold.test) / len(rows.index):.0%} of the data{self.manner()})"
        self.check([fold])
        info = SplitInfo(
            kind="holdout",
            description=f"{len(fold.test):,} rows {how}",
            train_rows=len(fold.train) if self.training else 0,
            test_rows=len(fold.test),
        )
        return Split([fold], info)

    def hold_out_share(self, rows: Subset) -> Fold:
        share, stratify, seed = self.settings.test_size, self.settings.stratify, self.config.seed
        assert share is not None
        if rows.time is not None:
            return rows.folds_in_time([math.ceil(share * len(rows.index))])[0]
        if rows.sample.group is not None:
            place = stratified_ranks(rows.sample, np.random.default_rng(seed), stratify=stratify)
            groups = int(place.max()) + 1
            held = min(math.ceil(share * groups), groups - 1)
            is_test = np.isin(place, np.floor((np.arange(held) + 0.5) * groups / max(held, 1)))
            return rows.fold(~is_test, is_test)

        from sklearn.model_selection import train_test_split

        task, counts = self.dataset.task, np.bincount(rows.sample.strata)
        if stratify and (counts == 1).any():
            raise self.error(
                f"{task.stratum((counts == 1).argmax())} has one row, which cannot be on both sides of a stratified "
                f"split. Merge or remove the {task.stratum_noun}, or set stratify: false."
            )
        labels = task.sorted_strata(rows.sample) if stratify else None
        try:
            train, test = train_test_split(rows.index, test_size=share, stratify=labels, random_state=seed)
        except ValueError:
            message = (
                f"{share:g} of {len(rows.index):,} rows leaves one side too small to hold every {task.stratum_noun}."
            )
            raise self.error(f"{message} Choose a share nearer 0.5, or use folds.", "test_size") from None
        return Fold(train, np.sort(test))

    def cross_validation(self, rows: Subset) -> Split:
        count, repeats = self.settings.folds, self.settings.repeats
        assert count is not None
        self.check_enough(rows, count)
        if "time" in self.dataset.info.found:
            repeats = 1
        if rows.time is not None:
            if repeats > 1:
                raise self.error("folds in time order are the same at every repeat. Remove repeats.", "repeats")
            folds = rows.forward_folds(count)
        elif rows.sample.group is not None:
            rng, stratify = np.random.default_rng(self.config.seed), self.settings.stratify
            folds = [fold for _ in range(repeats) for fold in rows.random_folds(count, rng, stratify=stratify)]
        else:
            folds = self.shuffled_folds(rows, count)
        self.check(folds)
        tested = sum(len(fold.test) for fold in folds)
        stratified = " stratified" if self.settings.stratify and rows.time is None else ""
        again = f", repeated {repeats} times" if repeats > 1 else ""
        unscored = len(rows.index) - tested // repeats
        earliest = f" (the earliest {unscored:,} only train, and are not scored)" if unscored else ""
        info = SplitInfo(
            kind="cross_validation",
            description=f"{tested // repeats:,} rows by {count}-fold{stratified} cross-validation"
            f"{self.manner()}{again}{earliest}",
            train_rows=round(sum(len(fold.train) for fold in folds) / len(folds)),
            test_rows=round(tested / len(folds)),
            folds=count,
            repeats=repeats,
        )
        return Split(folds, info)

    def shuffled_folds(self, rows: Subset, count: int) -> list[Fold]:
        from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

        largest = np.bincount(rows.sample.strata).max()
        if self.settings.stratify and largest < count:
            task = self.dataset.task
            name = f'{task.stratum_noun}, "{task.stratum_names[int(np.bincount(rows.sample.strata).argmax())]}"'
            message = f"{count} folds are too many: even the largest {name}, has only {largest} rows."
            raise self.error(f"{message} Use fewer folds, or set stratify: false.", "folds")
        kind = RepeatedStratifiedKFold if self.settings.stratify else RepeatedKFold
        splitter = kind(n_splits=count, n_repeats=self.settings.repeats, random_state=self.config.seed)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a stratum with fewer rows than folds
            pairs = splitter.split(rows.index, rows.sample.strata)
            return [Fold(rows.index[train], np.sort(rows.index[test])) for train, test in pairs]

    def manner(self, prefix: str = ", ") -> str:
        info = self.dataset.info
        rules = [f'in order of "{info.time}"'] * bool(info.time) + [f'grouped by "{info.group}"'] * bool(info.group)
        return prefix + " and ".join(rules) if rules else ""

    def check_enough(self, rows: Subset, count: int) -> None:
        info, group = self.dataset.info, rows.sample.group
        supplies = [(len(rows.index), count, "rows")]
        if group is not None:
            supplies.append((int(np.count_nonzero(np.bincount(group))), count, f'groups in "{info.group}"'))
        if rows.time is not None:
            supplies.append((len(np.unique(rows.time)), count + 1, f'different times in "{info.time}"'))
        for found, needed, what in supplies:
            if found < needed:
                raise self.error(f"{count} folds need {needed} {what}, but there are {found}. Use fewer.", "folds")

    def check_given(self, fold: Fold) -> None:
        """A split that the user made must keep the promises of `group` and `time` too."""
        group, time, info = self.dataset.sample.group, self.dataset.time, self.dataset.info
        if not (self.training and len(fold.train) and len(fold.test)):
            return
        if group is not None and (shared := len(np.intersect1d(group[fold.train], group[fold.test]))):
            raise self.error(
                f'{shared:,} of the groups in "{info.group}" are among both the training and the test rows. '
                "Keep each on one side, or use test_size."
            )
        if time is not None and (early := np.count_nonzero(time[fold.test] <= time[fold.train].max())):
            raise self.error(
                f'{early:,} test rows are no later in "{info.time}" than the last training row. '
                "Move them, or use test_size."
            )

    def check(self, folds: list[Fold]) -> None:
        strata, task = self.dataset.sample.strata, self.dataset.task
        names = task.stratum_names
        for fold in folds:
            if not len(fold.test) or (self.training and not len(fold.train)):
                side = "training" if len(fold.test) else "test"
                raise self.error(f"this split leaves no {side} rows{self.manner(' when the rows are ')}.")
            counts = np.bincount(strata[fold.train], minlength=len(names))
            if self.training and np.count_nonzero(counts) < 2:
                totals = np.bincount(strata, minlength=len(names))
                absent = int(np.where(counts == 0, totals, -1).argmax())
                raise self.error(
                    f"{task.stratum(absent)} ({totals[absent]:,} of {len(strata):,} rows) is missing from some "
                    f'training rows, which hold only "{names[int(counts.argmax())]}". '
                    "It needs more rows, or another split."
                )
