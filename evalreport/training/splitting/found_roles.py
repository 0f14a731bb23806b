"""Give the roles of group and time to the columns that have earned them, unless the config stands in the way."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as revise

from evalreport.columns.roles.subjects import Subjects
from evalreport.config import Config
from evalreport.core.display import number, plural, shorten
from evalreport.core.errors import ConfigError
from evalreport.core.rows import Codes, Dates
from evalreport.dataset.dataset import Crossing, Dataset, periods
from evalreport.training.splitting.folds import Fold
from evalreport.training.splitting.splits import make_splits
from evalreport.workers import Progress, Workers

_NO_SPLIT = "no split can be made by it"
_GIVEN_SPLIT = "the config gives the split"
_LISTED = "the config asks for it as a feature"


def settle_group(config: Config, dataset: Dataset) -> Dataset:
    """The dataset with its surest column of subjects as the group, and a record of those that the split divides."""
    trains, obstacles = bool(_trained(config)), {}
    for subjects in dataset.subjects:
        if dataset.sample.group is not None:
            obstacles[subjects] = f"“{shorten(dataset.info.group or '')}” is the group"
        elif trains and subjects.column in dataset.features:
            obstacles[subjects] = _LISTED
        elif _can_split(config, grouped := _with_group(dataset, subjects), trains):
            dataset = grouped
        else:
            obstacles[subjects] = _NO_SPLIT if dataset.is_test is None else _GIVEN_SPLIT
    if not (obstacles and trains) or dataset.time is not None:  # later rows of known subjects are a fair test
        return dataset
    folds = make_splits(config, dataset, training=True)[0].first_repeat
    crossings = [Crossing("group", each.column, why) for each, why in obstacles.items() if _divides(folds, each.codes)]
    return replace(dataset, crossings=crossings)


def settle_time(config: Config, dataset: Dataset, workers: Workers, progress: Progress | None) -> Dataset:
    """The dataset with a date column as its time, if a model lives on streaks of the outcome along it."""
    if not (dataset.dates and (trained := _trained(config))):
        return dataset
    from evalreport.training.splitting.streaks import Autocorrelation, shuffled_and_later

    for column in sorted(dataset.dates, key=lambda name: name != dataset.precedent.time):
        time = _gaps_first(dataset.dates[column])
        is_known, streaks = (
            column == dataset.precedent.time,
            Autocorrelation.along(time, dataset.sample.strata, config.seed),
        )
        if not (is_known or streaks.is_present) or _is_in_order(dataset, time):
            continue
        why = _time_obstacle(config, dataset, column, time)
        if is_known and why is None:
            return _with_time(dataset, column, time, "It was the time in earlier runs")
        if (scores := shuffled_and_later(config, dataset, trained, time, workers, progress)) is None:
            continue
        if why is None and not streaks.is_trend:
            figures = f"{robust_title(dataset)} {number(scores[0])}, against {number(scores[1])} on later rows"
            return _with_time(dataset, column, time, f"The outcome runs in streaks, so shuffling flatters ({figures})")
        why = why or "the outcome only rises or falls with it, as it may with an age or a tenure"
        return replace(dataset, crossings=[*dataset.crossings, Crossing("time", column, why, scores)])
    return dataset


def robust_title(dataset: Dataset) -> str:
    """What the scores of a `Crossing` are."""
    return dataset.task.metric(dataset.task.robust_metrics[0]).definition.title


def _trained(config: Config) -> list[str]:
    typed = {name: model.type for name, model in config.models.items() if model.type is not None}
    if all(isinstance(kind, str) for kind in typed.values()):
        return list(typed)
    from evalreport.training.estimators.inspection import is_fitted

    return [name for name, kind in typed.items() if isinstance(kind, str | type) or not is_fitted(kind)]


def _can_split(config: Config, dataset: Dataset, trains: bool) -> bool:
    try:
        make_splits(config, dataset, training=trains)
    except ConfigError:
        return False
    return dataset.task.decisions.obstacle(dataset.sample, has_given=True) is None


def _divides(folds: list[Fold], codes: Codes) -> bool:
    return any(np.isin(codes[fold.test], codes[fold.train]).mean() > 0.01 for fold in folds)


def _with_group(dataset: Dataset, subjects: Subjects) -> Dataset:
    count, blank, info = int(subjects.codes.max()) + 1, subjects.blank_rows, dataset.info
    blanks = f" It is empty in {plural(blank, 'row')}, and each of those stands alone." if blank else ""
    note = (
        f"Column “{shorten(subjects.column)}” identifies {plural(count - blank, 'subject')}, some with several rows, "
        f"so it is the group.{blanks} To turn that off, set dataset.group: false."
    )
    info = revise(info, group=subjects.column, groups=count, found=[*info.found, "group"], found_notes=[note])
    info.grouped_share = 1 - blank / info.rows
    return replace(dataset, info=info, sample=replace(dataset.sample, group=subjects.codes))


def _gaps_first(dates: Dates) -> Dates:
    """Rows without a date count as the earliest, which only train."""
    return np.where(np.isnat(dates), np.nanmin(dates), dates)


def _is_in_order(dataset: Dataset, time: Dates) -> bool:
    """Whether the user's own split tests on later rows already."""
    is_test = dataset.is_test
    return is_test is not None and bool(is_test.all() or np.mean(time[is_test] < time[~is_test].max()) < 0.1)


def _time_obstacle(config: Config, dataset: Dataset, column: str, time: Dates) -> str | None:
    if dataset.is_test is not None:
        return _GIVEN_SPLIT
    if config.dataset.features and column in dataset.features:
        return _LISTED
    return None if _can_split(config, _with_time(dataset, column, time, ""), trains=True) else _NO_SPLIT


def _with_time(dataset: Dataset, column: str, time: Dates, why: str) -> Dataset:
    note = (
        f"Column “{shorten(column)}” is the time, and models are tested on rows later than those they learn from. "
        f"{why}. To turn that off, set dataset.time: false."
    )
    info = dataset.info
    info = revise(
        info,
        time=column,
        found=[*info.found, "time"],
        found_notes=[*info.found_notes, note],
        columns=[revise(each, left_out="the time") if each.name == column else each for each in info.columns],
    )
    features = [name for name in dataset.features if name != column]
    return replace(
        dataset, info=info, time=time, features=features, sample=replace(dataset.sample, period=periods(time))
    )
