"""The macro and micro ROC curves of more than two classes."""

from evalreport.analyses.context import Context
from evalreport.analyses.curves.compute import is_ranked, mean_over_folds, roc_line, thinned
from evalreport.analyses.curves.lines import mean_line
from evalreport.analyses.roc import MeanRoc, MeanRocs

MOST_MICRO_SCORES = 5_000_000  # rows × classes; a micro curve sorts them all, and says little at that size


def compute(context: Context) -> MeanRocs:
    found = []
    for model, scored in context.contestants.items():
        if context.task.positive is not None or context.estimate("roc_auc_macro", model).value is None:
            continue
        sides = [side for side in scored.parts if is_ranked(side)]
        macro = mean_line([mean_over_folds(side, roc_line) for side in sides])
        found.append(
            MeanRoc(model=model, average="macro", roc_auc=context.estimate("roc_auc_macro", model), roc=thinned(macro))
        )
        if len(scored.sample.strata) * len(scored.parts) <= MOST_MICRO_SCORES:
            micro = mean_line([roc_line(fold.flattened.coarse) for fold in scored.folds_to_rank()])
            auc = context.estimate("roc_auc_micro", model)
            found.append(MeanRoc(model=model, average="micro", roc_auc=auc, roc=thinned(micro)))
    return MeanRocs(found)
