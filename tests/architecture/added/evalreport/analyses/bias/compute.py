from evalreport.analyses.bias import Biases


def compute(context):
    return Biases({model: float(scored.residual.mean()) for model, scored in context.contestants.items()})
