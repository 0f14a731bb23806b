"""Of the columns that the probe tried, only the most important enter the results."""

from msgspec.structs import replace

from evalreport.analyses.context import Context
from evalreport.analyses.dependence import Dependence, Dependences
from evalreport.analyses.importance import Importance, Importances

MOST_COLUMNS = 6


def compute(context: Context) -> Dependences:
    """Each model keeps its own top columns, then those of the best one, so that they can share its charts."""
    measured, importance = context.measured("dependence"), context.results.of(Importances).importance
    found: dict[str, Dependence] = {}
    leading: list[str] = []
    for model in (model for model in context.leaderboard if model in measured):
        whole: Dependence = measured[model]
        columns, ranked = {one.column: one for one in whole.columns}, _ranked(whole, importance.get(model))
        top = [name for name in ranked if name in columns][:MOST_COLUMNS]
        reach = max(ranked.index(top[-1]) if top else 0, MOST_COLUMNS)
        leading = leading or top
        found[model] = replace(
            whole,
            columns=[columns[name] for name in dict.fromkeys([*top, *leading]) if name in columns],
            omitted={name: whole.omitted[name] for name in ranked[:reach] if name in whole.omitted},
        )
    return Dependences(found)


def _ranked(whole: Dependence, importance: Importance | None) -> list[str]:
    """By importance or, where that is tied or undefined, by how far the answers move."""
    drop = {one.column: one.mean for one in importance.columns} if importance else {}
    moves = {one.column: max(max(it.mean) - min(it.mean) for it in one.answers) for one in whole.columns}
    return sorted([*moves, *whole.omitted], key=lambda name: (-drop.get(name, 0), -moves.get(name, 0)))
