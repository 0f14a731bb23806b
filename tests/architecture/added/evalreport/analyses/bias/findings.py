from evalreport.analyses.bias import Biases

from evalreport.analyses.checks import Alarm, Check


def biased(context, results):
    return (Alarm("warning", f"{model} runs high.", model) for model, by in results.of(Biases).bias.items() if by > 1)


CHECKS = {"biased": Check(145, "bias", "A model runs high.", "Subtract its bias.", biased)}
