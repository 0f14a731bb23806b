"""Load a config, and report all that is wrong with it at once: its shape, and its names against the catalogues."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from evalreport.config import Config, DatasetConfig, GateConfig, ModelConfig
from evalreport.config.origin import Location, Origin
from evalreport.config.parsing import parse_config, read_values
from evalreport.config.schema import DEFAULT_SECTIONS, TASK_KEYS
from evalreport.config.values import ConfigMapping
from evalreport.config.yaml_values import typed
from evalreport.core.errors import ConfigError, did_you_mean
from evalreport.core.labels import Labels
from evalreport.protocols.analysis import sections
from evalreport.protocols.task import Task, task_named, tasks
from evalreport.results.estimates import BASELINE
from evalreport.sources.builtin import builtin_problems
from evalreport.stats.metric import metric_name, spec_named
from evalreport.training.estimators.problems import model_problems

Problems = Iterator[tuple[Location, str]]


def load_config(
    given: str | Path | Mapping[str, Any], settings: Sequence[str] = (), *, allow_code: bool = False
) -> Config:
    """The config in a file or a mapping. `settings` are the `key=value` texts of `--set`."""
    given = Path(given) if isinstance(given, str) else given
    origin = Origin(given if isinstance(given, Path) else None, allow_code=allow_code)
    values = read_values(given, origin, settings)
    config = parse_config(values, origin)
    # Names are checked on the raw values, so that a fault in one key does not hide those in the others.
    dataset = _mapping(DatasetConfig.expanded(values.get("dataset")))
    name, builtin = (value if isinstance(value := dataset.get(key), str) else None for key in ("task", "name"))
    if name is not None and name not in tasks():
        origin.problems.append((("dataset", "task"), f'unknown task "{name}". {did_you_mean(name, tasks())}'))
        name = None
    task = task_named(name, builtin)
    if builtin is not None and (isinstance(values["dataset"], dict) or not {".", "/"} & set(builtin)):
        found = builtin_problems(str(builtin), typed(_mapping(dataset.get("params"))), task.datasets)
        origin.problems += [(("dataset", *location), message) for location, message in found]
    origin.problems += [*_model_problems(values, origin, task), *_metric_problems(values, origin, task)]
    origin.problems += _section_problems(values, origin)
    if config is not None:
        origin.problems += [*_key_problems(config, task), *_gate_problems(config, task), *_finding_problems(config)]
        origin.problems += _query_problems(config)
        if not config.slices:
            origin.problems += [
                (at, f"{name} compares the values of a column. List one under slices.")
                for at, name in _disparities(config, task)
            ]
    origin.raise_problems()
    assert config is not None
    return config


def check_against_data(config: Config, task: Task, models: list[str]) -> None:
    """Refuse gates on a class or a model that the data does not have, and disparity with no positive class."""
    problems: list[tuple[Location, str]] = [
        (("gates", at, "class"), problem)
        for at, gate in enumerate(config.gates)
        if gate.label is not None and (problem := _class_problem(gate, gate.label, config, task))
    ]
    problems += _gated_model_problems(config, models)
    for location, name in _disparities(config, type(task)) if task.positive is None else ():
        problems.append((location, f"{name} needs two classes, but the data has {len(task.classes):,}."))
    if problems:
        raise ConfigError("\n".join(config.origin.describe(*problem) for problem in problems))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _model_problems(values: dict[str, Any], origin: Origin, task: type[Task]) -> Problems:
    models: dict[Location, Any] = {("models", name): model for name, model in _mapping(values.get("models")).items()}
    for place, model in (models | {("model",): values.get("model")}).items():
        model = _mapping(ModelConfig.expanded(model))
        if model.get("type") is not None:
            keys = typed(model) | {"type": model["type"]}
            for location, message in model_problems(keys, task, allow_code=origin.allow_code):
                yield (*place, *location), message


def _metric_problems(values: dict[str, Any], origin: Origin, task: type[Task]) -> Problems:
    listed = _items(values.get("metrics"))
    functions = [metric_name(metric) for metric in listed if callable(metric)]
    named: dict[Location, Any] = {("metrics", at): metric for at, metric in enumerate(listed)}
    for at, gate in enumerate(_items(values.get("gates"))):
        if (metric := _mapping(gate).get("metric")) not in functions and str(metric).strip().lower() != "rows":
            named["gates", at, "metric"] = metric
    named["threshold", "maximize"] = _mapping(values.get("threshold")).get("maximize")
    has_costs = _mapping(values.get("threshold")).get("costs") is not None
    for location, metric in named.items():
        if isinstance(metric, str) and (problem := _metric_problem(metric.strip(), location, origin, task, has_costs)):
            yield location, problem
    if len(set(functions)) < len(functions):
        yield ("metrics",), "two functions share a name. Give each its own __name__."


def _metric_problem(name: str, location: Location, origin: Origin, task: type[Task], has_costs: bool) -> str | None:
    is_objective = location[0] == "threshold"
    if ":" in name and not origin.allow_code:
        return f"the custom metric {name} runs code. If you trust it, pass --allow-code."
    if task.catalogue.disparity(name) and not is_objective:
        return None
    try:
        metric = task.catalogue.find(name)
    except ConfigError as error:
        return str(error)
    if is_objective:
        return task.objective_problem(metric)
    if metric.definition.needs_costs and not has_costs:
        example = "threshold: {costs: {false_positive: 1, false_negative: 5}}"
        return f"{name} needs to know what each mistake costs. Add {example}, with numbers or columns."
    return None


def _section_problems(values: dict[str, Any], origin: Origin) -> Problems:
    known = [*sections(), DEFAULT_SECTIONS]
    if isinstance(template := values.get("template"), str | Path):
        folder = origin.resolve(template)
        if not os.path.isdir(folder):  # noqa: PTH112 (pathlib's raises for an impossible name)
            yield ("template",), f"{folder} is not a folder."
            return
        known += [path.name.removesuffix(".html.j2") for path in folder.glob("sections/*.html.j2")]
    for at, name in enumerate(_items(values.get("sections"))):
        if isinstance(name, str) and name not in known:
            about = [
                section for section, text in sections().items() if name.lower() in re.findall(r"\w+", text.lower())
            ]
            hint = f"Did you mean {about[0]}?" if len(about) == 1 else did_you_mean(name, known)
            yield ("sections", at), f'unknown section "{name}". {hint}'


def _key_problems(config: Config, task: type[Task]) -> Problems:
    mappings: dict[Location, ConfigMapping] = {(): config, ("dataset",): config.dataset}
    mappings |= {config.model_location(name): model for name, model in config.models.items()}
    for location, mapping in mappings.items():
        for key in sorted((TASK_KEYS - task.keys) & mapping.model_fields_set):
            if getattr(mapping, key):
                yield (*location, key), f"the task {task.name} does not take this key. Remove it."


def _gate_problems(config: Config, task: type[Task]) -> Problems:
    if config.by is None:  # or else the data names the models
        yield from _gated_model_problems(config, list(config.models))
    for at, gate in enumerate(config.gates):
        for rule, message in _limit_problems(gate, config, task) if gate.is_on_metric else ():
            yield ("gates", at, rule), message


def _gated_model_problems(config: Config, models: list[str]) -> Problems:
    for at, gate in enumerate(config.gates):
        for key, known in (("model", models), ("against", [*models, BASELINE])):
            if (name := getattr(gate, key)) is not None and name not in known:
                yield ("gates", at, key), f'no model of yours is named "{name}". {did_you_mean(name, known)}'
        if models == [gate.against]:
            yield ("gates", at, "against"), "there is no other model to hold against it."


def _query_problems(config: Config) -> Problems:
    for location, source in ((("dataset",), config.dataset), (("dataset", "join"), config.dataset.join)):
        if source and source.database and source.query is not None and not config.origin.allow_code:
            remedy = "If you trust it, pass --allow-code. A table or a view needs no such flag."
            yield (*location, "query"), f"a query runs code on the server. {remedy}"


def _limit_problems(gate: GateConfig, config: Config, task: type[Task]) -> Iterator[tuple[str, str]]:
    if ":" in gate.metric and not config.origin.allow_code:
        return
    spec = spec_named(gate.metric, config.metrics)
    try:
        disparity = task.catalogue.disparity(spec)
        info = disparity.info() if disparity else task.catalogue.find(spec).info("macro")  # which has the widest ranges
    except ConfigError:  # it has been reported already
        return
    for rule in gate.given("min", "max"):
        if info.minimum is not None and not info.minimum <= getattr(gate, rule) <= (info.maximum or math.inf):
            span = f"runs from {info.minimum:g} to {info.maximum:g}" if info.maximum else "is never negative"
            yield rule, f"{gate.metric} {span}.{' Write 80% as 0.8.' if info.maximum else ''}"
    for rule in gate.given("max_drop", "margin") if info.minimum is not None and info.maximum is not None else ():
        if getattr(gate, rule) > (width := (info.maximum or 0) - (info.minimum or 0)):
            yield rule, f"{gate.metric} cannot move by more than {width:g}. Write 2 points as 0.02."
    for rule in gate.given("max_drop", "against") if info.better == "unknown" else ():
        yield rule, f"nothing says which way {gate.metric} gets worse. Set greater_is_better on the function."
    if gate.against is not None and (disparity or info.better == "nearer"):
        yield "against", f"{gate.metric} has no paired test of which model is worse. Gate it with min or max."


def _finding_problems(config: Config) -> Problems:
    named: list[tuple[Location, str]] = [
        (("gates", at, "finding"), gate.finding) for at, gate in enumerate(config.gates) if gate.finding is not None
    ]
    for at, entry in enumerate(config.ignore):
        named += [(("ignore", at), code) for code in ([entry] if isinstance(entry, str) else entry)]
    if not named:
        return  # without importing the analyses
    from evalreport.analyses.checks import all_checks

    for location, code in named:
        if code not in all_checks():
            yield location, f'unknown finding "{code}". {did_you_mean(code, all_checks())}'


def _disparities(config: Config, task: type[Task]) -> Problems:
    """The measures of disparity that a config names, with their places."""
    for key, names in (("metrics", config.metrics), ("gates", [gate.metric for gate in config.gates])):
        yield from (((key, at), name) for at, name in enumerate(names) if task.catalogue.disparity(name))


def _class_problem(gate: GateConfig, label: str, config: Config, task: Task) -> str | None:
    if not gate.counts_rows:
        spec = spec_named(gate.metric, config.metrics)
        if task.catalogue.disparity(spec) or not (metric := task.metric(spec)).definition.per_part:
            return f"{gate.metric} has no value for one class. Remove class, or gate a metric such as recall."
        if metric.suffix:
            return f"{gate.metric} is a mean over the classes. For one class, write {metric.bare().name}."
    if Labels(task.classes).find(label) is None:
        return f'no class is named "{label}". {did_you_mean(label, task.classes)}'
    return None
