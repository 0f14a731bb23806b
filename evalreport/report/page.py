"""Results to one HTML file. A section is an analysis's `view`, which arranges it, and a template that words it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, TemplateNotFound
from markupsafe import Markup

from evalreport.core.display import capital
from evalreport.core.errors import InputError
from evalreport.protocols.analysis import analyses
from evalreport.report.scripts import page_scripts
from evalreport.report.templating import blaming, environment_for
from evalreport.report.view import ReportView
from evalreport.results.envelope import Results


@dataclass(frozen=True)
class DrawnSection:
    """A section as drawn."""

    name: str
    title: str
    html: Markup
    half: bool  # it can share a row with its neighbour


def draw_page(results: Results, static: bool = False, template: Path | None = None) -> str:
    """The page, drawn in this process."""
    environment = environment_for(template)
    variables = {"results": results, "report": ReportView(results), "static": static}
    with blaming(template):
        variables["ui"] = environment.get_template("components.html.j2").make_module(variables)
        sections = list(_sections(environment, results.sections, variables))
        scripts = [] if static else page_scripts()
        return environment.get_template("page.html.j2").render(variables, sections=sections, scripts=scripts)


def _sections(environment: Environment, names: list[str], variables: dict[str, Any]) -> Iterator[DrawnSection]:
    for name in dict.fromkeys(names):
        view = analyses()[name].module("view") if name in analyses() else None
        own = view.build(variables["report"]) if view else {}
        if own is None:
            continue
        try:
            template = environment.get_template(f"sections/{name}.html.j2")
        except TemplateNotFound:
            raise InputError(
                f'The section "{name}" is not built in. Give the template folder that holds sections/{name}.html.j2.'
            ) from None
        drawn = template.make_module(variables | own)
        title = getattr(drawn, "heading", "").strip() or capital(name.replace("_", " "))
        if html := str(drawn).strip():
            yield DrawnSection(name, title, Markup(html), own.get("half", False))
