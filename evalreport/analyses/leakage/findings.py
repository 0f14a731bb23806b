"""Checks of the columns and the split."""

from evalreport.analyses.checks import IRRELEVANT, UNTRAINED, Alarm, Alarms, Check, if_trained, lacks_training, of_model
from evalreport.analyses.context import Context
from evalreport.core.display import listing, number, percent, shorten
from evalreport.results.envelope import Results
from evalreport.training.splitting.found_roles import robust_title


def _columns(names: list[str]) -> str:
    return f"The column{'s' * (len(names) > 1)} {listing([f'“{shorten(name)}”' for name in names])}"


def leakage(context: Context, results: Results) -> Alarms:
    if not ((trainer := context.predictions.trainer) and trainer.strengths):
        return
    from evalreport.analyses.leakage.columns import find_leaks

    leaks, target = (
        find_leaks(trainer.frame, context.dataset.sample, trainer.strengths, context.config.seed),
        results.data.target,
    )
    whole = [leak.columns[0] for leak in leaks if leak.kind == "whole"]
    for names in _apart(context, "leakage", whole):
        verb = "each predict" if len(names) > 1 else "alone predicts"
        yield Alarm("critical", f"{_columns(names)} {verb} {target} almost perfectly.", columns=names)
    for leak in leaks:
        label = shorten(results.labels.get(name := context.task.stratum_names[leak.label], name))
        does = {
            "noisy": f"alone predicts {target} far better than the ordinary columns do",
            "partial": f"marks {percent(leak.share)} of the “{label}” rows, and next to no other",
            "joint": f"together predict {target} almost perfectly, by which is the larger",
        }
        if leak.kind in does:
            yield Alarm("warning", f"{_columns(leak.columns)} {does[leak.kind]}.", columns=leak.columns)


def _apart(context: Context, code: str, names: list[str]) -> list[list[str]]:
    """Columns in up to two lists, so that ignoring some of them hides none of the others."""
    lists = [[name for name in names if context.config.ignores(code, [name]) == ignored] for ignored in (False, True)]
    return [names for names in lists if names]


def duplicate_rows(context: Context, results: Results) -> Alarms:
    if not ((trainer := context.predictions.trainer) and "trained" in context.kinds):
        return
    from evalreport.analyses.leakage.duplicates import count_duplicates

    count = count_duplicates(trainer.frame, context.dataset.sample.strata, trainer.layout.split.first_repeat)
    if count >= max(5, 0.01 * results.rows):
        share = percent(count / results.rows)
        message = f"{count:,} of the test rows ({share}) also occur among the training rows, which flatters the scores."
        yield Alarm("critical" if count >= 0.2 * results.rows else "warning", message)


def identifier_feature(context: Context, results: Results) -> Alarms:
    used = [column.name for column in results.data.columns if column.identifier and not column.left_out]
    for names in _apart(context, "identifier_feature", used if "trained" in context.kinds else []):
        look = "look like identifiers, and were" if len(names) > 1 else "looks like an identifier, and was"
        yield Alarm("warning", f"{_columns(names)} {look} used for training.", columns=names)


def ungrouped_rows(context: Context, results: Results) -> Alarms:
    for crossing in context.dataset.crossings:
        name, advice = f"“{shorten(crossing.column)}”", None
        if crossing.scores is None:
            message = (
                f"Rows that share a value of {name} are on both sides of the split, which flatters a model for new ones"
            )
        else:
            shuffled, later = map(number, crossing.scores)
            message = (
                f"The split mixes dates of {name}, which flatters: {robust_title(context.dataset)} "
                f"{shuffled}, against {later} on later rows"
            )
            advice = "If the model is meant for later dates, test on later rows: name that column as dataset.time."
        message += f". It was not made the {crossing.role}, since {crossing.why}."
        yield Alarm("warning", message, columns=[crossing.column], advice=advice)


def seen_in_training(context: Context, results: Results) -> Alarms:
    for model, info in results.models.items():
        if info.fitted_on_as_many_rows:
            message = f"{shorten(model)} was fitted on exactly as many rows as this data has: {results.data.rows:,}."
            yield of_model(results, model, message, "critical")


def _lacks_features(context: Context) -> str | None:
    if context.predictions.trainer and context.predictions.trainer.strengths:
        return None
    return "the classes have too few rows" if context.kinds & {"trained", "fitted"} else UNTRAINED


def _lacks_earlier_training(context: Context) -> str | None:
    return "a model does not say which rows it learnt from" if context.kinds & {"stored", "fitted"} else IRRELEVANT


def _lacks_shared_rows(context: Context) -> str | None:
    options = context.config.dataset
    return lacks_training(context) or ("the config turns that off" if False in (options.group, options.time) else None)


CHECKS = {
    "leakage": Check(
        10,
        "columns that give the target away",
        "One feature alone predicts the target almost perfectly. It is a warning if a feature marks half of a class "
        "and next to no other row, or if two give the target away together.",
        "If it is not known at the time of prediction, list it under dataset.exclude and run again.",
        leakage,
        _lacks_features,
    ),
    "seen_in_training": Check(
        20,
        "test rows seen in training",
        "A fitted model records that it was fitted on exactly as many rows as it is scored on.",
        "If they are the same rows, its scores mean nothing. Score it on rows that it has not seen.",
        seen_in_training,
        _lacks_earlier_training,
    ),
    "duplicate_rows": Check(
        50,
        "copies of a row on both sides of the split",
        "At least five, and 1%, of the test rows also occur among their training rows.",
        "Remove the copies, or name the column that ties them together as dataset.group.",
        duplicate_rows,
        lacks_training,
    ),
    "ungrouped_rows": Check(
        60,
        "subjects or streaks in time across the split",
        "Repeated subjects, or streaks in time that a model lives on, lie on both sides of the split, and the column "
        "could not be made the group or the time.",
        "Keep each subject on one side: name that column as dataset.group, and not as a feature.",
        ungrouped_rows,
        _lacks_shared_rows,
    ),
    "identifier_feature": Check(
        70,
        "identifiers among the features",
        "A column that looks like an identifier is among the features.",
        "Take it out of dataset.features: a model can memorise it, and it says nothing about new rows.",
        identifier_feature,
        if_trained,
    ),
}
