"""The page's colours, as (light, dark).

Charts are drawn with the light values as plain attributes, which need no style sheet. The style sheet maps each to
the CSS variable of the same name, so that charts follow dark mode and a user's colours.
"""

COLOURS = {
    "paper": ("#ffffff", "#14181d"),
    "wash": ("#f5f6f8", "#1d232a"),
    "ink": ("#1a222c", "#e7ebf0"),
    "muted": ("#5b6673", "#a0abb8"),
    "faint": ("#98a2ae", "#6f7b89"),
    "rule": ("#e3e7eb", "#2c343d"),
    "accent": ("#154a86", "#93c0f5"),
    "good": ("#17703f", "#6fcf97"),
    "warning": ("#915400", "#f0b75b"),
    "bad": ("#b3261e", "#ff9188"),
    # Two sets for colour-blind readers, after Okabe and Ito and after Tol, so that a class is not taken for a model.
    "model-1": ("#1f6bb8", "#62a8f0"),
    "model-2": ("#dd7711", "#f2a04b"),
    "model-3": ("#0b9470", "#3cc7a0"),
    "model-4": ("#c2609f", "#e393c6"),
    "model-5": ("#56b4e9", "#b3e0fa"),
    "model-6": ("#7a5c14", "#cdb857"),
    "class-1": ("#4a3b9c", "#a99cf5"),
    "class-2": ("#2f9e93", "#55c9bc"),
    "class-3": ("#d1607a", "#f08ba1"),
    "class-4": ("#97952a", "#c9c75a"),
    "class-5": ("#80204f", "#c76aa4"),
    "class-6": ("#6ab3d8", "#a5d8f2"),
}
MOST_SERIES = 6


def colour(name: str) -> str:
    """The value to draw with."""
    return COLOURS[name][0]


def series_colour(family: str, place: int) -> str:
    """The colour of the model or class at `place`. Past the last colour, grey."""
    return colour(f"{family}-{place + 1}" if place < MOST_SERIES else "faint")
