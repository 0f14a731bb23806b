"""An analysis is a folder of `evalreport.analyses` whose `__init__` defines `ANALYSIS`. Each module in it is optional.

| Module | Defines |
|---|---|
| `probe` | `plan(trainer, model, folds)`: what to measure in the fold loop. Without `compute`, that is its result. |
| `compute` | `compute(context)`: its result, or None if it only fills fields of the envelope |
| `findings` | `CHECKS`, by code. They run whether or not its section is shown. |
| `chart` | `layers()`: those of a kind of chart of its own, which the drawing process builds ahead |
| `view` | `build(report)`: the variables of `templates/sections/NAME.html.j2`, or None to leave the section out |
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType

from msgspec import Struct

_PACKAGE = "evalreport.analyses"


@dataclass(frozen=True)
class Analysis:
    """Its declaration, which must be quick to import."""

    place: int  # in the default order of the page
    shows: str | None = None  # what its section shows; None if it has none
    result: type[Struct] | None = None  # its fields, each with a default, are fields of the results file
    needs: tuple[str, ...] = ()  # of what a task provides
    requires: tuple[str, ...] = ()  # the other analyses that it reads
    is_essential: bool = False  # gates, history or findings read it, so it is computed whatever the sections
    is_default: bool = True
    name: str = ""  # of its folder

    def module(self, stem: str) -> ModuleType | None:
        """One of its modules, if it has it."""
        path = f"{_PACKAGE}.{self.name}.{stem}"
        return import_module(path) if find_spec(path) else None

    def suits(self, provided: Collection[str]) -> bool:
        """Whether a task provides all that it needs."""
        return all(need in provided for need in self.needs)


@cache
def analyses() -> dict[str, Analysis]:
    """Every analysis by name, in the order of the page."""
    names = [module.name for module in iter_modules(import_module(_PACKAGE).__path__) if module.ispkg]
    found = [replace(import_module(f"{_PACKAGE}.{name}").ANALYSIS, name=name) for name in names]
    return {each.name: each for each in sorted(found, key=lambda each: each.place)}


def sections() -> dict[str, str]:
    """What each built-in section shows."""
    return {name: each.shows for name, each in analyses().items() if each.shows}


def default_sections() -> list[str]:
    """Those of a config that lists none."""
    return [name for name in sections() if analyses()[name].is_default]


def wanted(shown: Collection[str], provided: Collection[str]) -> list[Analysis]:
    """The analyses to compute for some sections of a task's page, each after those that it requires."""
    found: dict[str, Analysis] = {}

    def add(each: Analysis) -> None:
        if each.name not in found and each.suits(provided):
            for name in each.requires:
                add(analyses()[name])
            found[each.name] = each

    for each in analyses().values():
        if each.is_essential or (each.shows and each.name in shown):
            add(each)
    return list(found.values())
