"""Why a section that explains models leaves some of them, or some columns, out."""

from collections.abc import Mapping

from evalreport.core.display import listing, shorten
from evalreport.report.view import ReportView

STORED = "stored predictions, without the model that made them"


def explained(report: ReportView, reasons: Mapping[str, str | None]) -> tuple[list[str], dict[str, list[str]]]:
    """The models to chart, and the others by reason. `reasons` has None for the former, and no stored model."""
    shown = {model for model, reason in reasons.items() if reason is None}
    lacking = {model: reasons.get(model) or STORED for model in report.models if model not in shown}
    return report.charted(shown), by_reason(lacking)


def by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    """The names that each reason applies to."""
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return names


def columns_omitted(reasons: Mapping[str, str]) -> str:
    """Such as “notes” (free text); “a” and “b” (no variation)."""
    return "; ".join(
        f"{listing(f'“{shorten(name)}”' for name in names)} ({reason})" for reason, names in by_reason(reasons).items()
    )
