"""Single mistakes."""

from msgspec import Struct

from evalreport.protocols.analysis import Analysis


class Example(Struct, kw_only=True):
    """A confident mistake of the best model: the only place where a data row enters the results."""

    row: int
    truth: str
    predicted: str
    confidence: float | None  # the model's probability of the class it predicted
    cells: dict[str, str] = {}
    image: list[list[int]] | None = None  # 0 (paper) to 255 (ink)


class Examples(Struct):
    """Its fields of the results."""

    examples: list[Example] = []


ANALYSIS = Analysis(place=160, shows="The most confident mistakes", result=Examples, needs=("confusion",))
