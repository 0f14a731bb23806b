from evalreport.analyses.bias import Biases


def build(report):
    return {"most": max(report.of(Biases).bias.values())}
