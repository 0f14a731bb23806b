"""Why a section that explains models leaves some of them, or some columns, out."""

from collections.abc import Mapping

from evalreport.core.display import listing, shorten

STORED = "stored predictions, without the model that made them"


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
