"""From a path to the config that the task of its target proposes."""

import os
from pathlib import Path

from evalreport.columns.kinds.inference import Columns
from evalreport.config.places import Place, StoreUrl, as_place
from evalreport.core.errors import InputError
from evalreport.core.spelling import natural_order, quoted, quoted_list
from evalreport.protocols.task import tasks
from evalreport.scaffold.candidates import Candidate, candidates
from evalreport.scaffold.survey import likely_targets
from evalreport.scaffold.yaml_lines import entry_line
from evalreport.sources.request import column_problem

_WHY = {"header": "the first row reads as data, so the columns are column_1, column_2 and so on"}


def propose_config(given: str | Path, target: str | None, folder: Path) -> str:
    """YAML that runs from `folder`, with comments that say what was guessed."""
    try:
        place = as_place(given)
    except ValueError as error:
        raise InputError(f"init: {error}.") from None
    found = candidates(place, target)
    if target is None:
        raise InputError(_ask_for_target(found))
    chosen = _choose(found, target)
    table, path = chosen.table, _relative(place, folder)
    proposals = (task.propose(table, table.name(target), path) for task in reversed(tasks().values()))
    lines = next(filter(None, proposals))  # the default task is asked last, and never declines
    return "\n".join(_with_keys(lines, chosen, [each for each in found if each is not chosen], target)) + "\n"


def _choose(found: list[Candidate], target: str) -> Candidate:
    """Of several tables that have the target, the one with the most rows."""
    if having := [each for each in found if not column_problem(each.table, target)]:
        return max(having, key=lambda each: each.table.size)
    if len(found) == 1 and not found[0].keys:
        raise InputError(column_problem(found[0].table, target) or "")
    lacks = "seems to have no header, and so" if "header" in found[0].keys else "has"
    raise InputError(f"{found[0].table.source} {lacks} no column {quoted(target)}.\n{_ask_for_target(found)}")


def _with_keys(lines: list[str], chosen: Candidate, others: list[Candidate], target: str) -> list[str]:
    """The keys that say how to read the path go under it."""
    rivals = [each.name for each in others if each.name and not column_problem(each.table, target)]
    why = f"a guess: it has more rows than {quoted_list(rivals)}" if rivals else ""
    added = [entry_line(f"  {key}", value, _WHY.get(key, why)) for key, value in chosen.keys.items()]
    at = next(at for at, line in enumerate(lines) if line.startswith("  path:")) + 1
    return [*lines[:at], *added, *lines[at:]]


def _ask_for_target(found: list[Candidate]) -> str:
    ask = f"{found[0].source}: say which column holds the true class, with --target."
    lines = []
    for each in found:
        likely = list(likely_targets(Columns(each.table, each.options)).items())[:8]
        where = f" in {quoted(each.name)}" if each.name else ""
        if not likely:
            names = quoted_list(each.table.header.names, 20)
            lines.append(f"None{where} has few enough values to look like one: {names}.")
            continue
        lines.append(f"The likeliest{where}:")
        lines += [
            f"  --target {quoted(name, 200)}  ({quoted_list(natural_order(values), 4)})" for name, values in likely
        ]
    return f"{ask} " + "\n".join(lines)


def _relative(place: Place, folder: Path) -> str:
    if isinstance(place, StoreUrl):
        return str(place)
    try:
        return Path(os.path.relpath(place.absolute().parent.resolve() / place.name, folder.resolve())).as_posix()
    except ValueError:  # another drive
        return place.resolve().as_posix()
