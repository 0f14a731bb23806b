"""Write the reference tables of the docs from the catalogues. A test fails when they are out of date."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evalreport.analyses.checks import all_checks
from evalreport.config import schema, threshold
from evalreport.protocols.analysis import sections
from evalreport.tasks.classification.metrics.catalogue import METRICS, SYNONYMS
from evalreport.tasks.classification.metrics.disparity import DISPARITIES

DOCS = Path(__file__).parent
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_MAPPINGS: dict[str, type[BaseModel]] = {
    "Top level": schema.Config,
    "`dataset`": schema.DatasetConfig,
    "`model`, and each of `models`": schema.ModelConfig,
    "`split`": schema.SplitConfig,
    "`threshold`": threshold.ThresholdConfig,
    "`threshold.costs`": threshold.Costs,
    "`examples`": schema.ExamplesConfig,
    "Each of `gates`": schema.GateConfig,
}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return f"`{str(field.default).lower()}`" if isinstance(field.default, int) else ""


def _keys() -> str:
    def rows(mapping: type[BaseModel]) -> list[list[str]]:
        return [[f"`{f.alias or name}`", _default(f), f.description or ""] for name, f in mapping.model_fields.items()]

    tables = {title: _table(["Key", "Default", "Meaning"], rows(mapping)) for title, mapping in _MAPPINGS.items()}
    return "\n".join(f"### {title}\n\n{table}" for title, table in tables.items())


def _metrics() -> str:
    rows = [
        [
            f"`{name}`" + "†" * metric.per_part,
            metric.meaning,
            metric.equation,
            metric.needs,
            f"near {metric.ideal:g}" if metric.better == "nearer" else metric.better,
            ", ".join(f"`{synonym}`" for synonym, meant in SYNONYMS.items() if meant == name),
        ]
        for name, metric in METRICS.items()
    ]
    return _table(["Name", "Meaning", "Formula", "Needs", "Better", "Also written"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "keys": _keys,
    "metrics": _metrics,
    "disparities": lambda: _table(
        ["Name", "Meaning", "Formula"], ([f"`{name}`", it.meaning, it.equation] for name, it in DISPARITIES.items())
    ),
    "sections": lambda: _table(["Section", "Shows"], ([f"`{name}`", text] for name, text in sections().items())),
    "findings": lambda: "\n".join(f"### `{code}`\n\n{c.meaning}\n\n{c.advice}\n" for code, c in all_checks().items()),
}


def regenerated(text: str) -> str:
    """A page with each of its generated blocks written afresh."""
    return _BLOCK.sub(lambda block: block[1] + TABLES[block[2]]() + block[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
