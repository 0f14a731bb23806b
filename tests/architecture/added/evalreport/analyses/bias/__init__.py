from msgspec import Struct, field

from evalreport.protocols.analysis import Analysis


class Biases(Struct):
    bias: dict[str, float] = field(default_factory=dict)


ANALYSIS = Analysis(place=55, shows="The mean residual", result=Biases, needs=("residual",), is_essential=True)
