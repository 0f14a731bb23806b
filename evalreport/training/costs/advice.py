"""What to say before fits that will take very long or may not fit in memory, with a model that would do instead."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from evalreport.config import Config, ModelConfig
from evalreport.core.display import plural
from evalreport.core.errors import CostWarning, MemoryWarning, ModelError
from evalreport.training.costs.figures import duration, memory_size
from evalreport.training.costs.forecast import Forecaster, JobCost
from evalreport.training.costs.schedule import Resources, wall_seconds
from evalreport.training.estimators.preparation import prepare
from evalreport.training.estimators.prepared import PreparedModel
from evalreport.training.jobs import Job

LONG_SECONDS = 180
WORTH_NAMING = 2  # times quicker or smaller; the estimates cannot tell apart any less


@dataclass(frozen=True)
class Adviser:
    """On the jobs of one model."""

    config: Config
    forecaster: Forecaster
    resources: Resources
    model: PreparedModel
    jobs: Sequence[Job]

    def notice(self, costs: Sequence[JobCost], doing: str) -> CostWarning | None:
        """None if the jobs are light, or if their cost cannot be told."""
        seconds, memory, free = self._seconds(costs), _memory(costs), self.resources.for_one_job
        if not all(cost.is_known for cost in costs) or (seconds < LONG_SECONDS and memory <= free):
            return None
        rows = plural(max(len(job.fold.train) for job in self.jobs), "row")
        if memory > free:
            said = f"a fit on {rows} may need roughly {memory_size(memory)} of memory, and {memory_size(free)} is free."
            advice = self._advice(_memory, memory, lambda it: f"need about {memory_size(it)}")
            return MemoryWarning(self._placed(f"{said} {advice}"))
        searched = f" and a search of {len(self.model.candidates)}" * (len(self.model.candidates) > 1)
        cores = "a cluster" if self.resources.is_cluster else plural(self.resources.cores, "core")
        work = f"{plural(len(self.jobs), 'fit')} on {rows}{searched}, with {cores}"
        advice = self._advice(self._seconds, seconds, lambda it: f"take about {duration(it)}")
        return CostWarning(self._placed(f"{doing.lower()} may take roughly {duration(seconds)} ({work}). {advice}"))

    def _seconds(self, costs: Sequence[JobCost]) -> float:
        return wall_seconds(costs, self.resources)

    def _placed(self, message: str) -> str:
        return self.config.origin.describe(self.config.model_location(self.jobs[0].model), message)

    def _advice(self, measure: Callable[[Sequence[JobCost]], float], now: float, say: Callable[[float], str]) -> str:
        """The first stand-in that would be light with room to spare, or else the lightest."""
        better = []
        for words, costs in self._stand_ins():
            memory, free = _memory(costs) * WORTH_NAMING, self.resources.for_one_job
            if measure(costs) * WORTH_NAMING <= now:
                if self._seconds(costs) * WORTH_NAMING < LONG_SECONDS and memory <= free:
                    return f"{words} should {say(measure(costs))}."
                better.append((_memory(costs) > free, measure(costs), words))
        if not better:
            return "Use fewer rows or columns."
        _, figure, words = min(better)
        return f"{words} should {say(figure)}."

    def _stand_ins(self) -> Iterator[tuple[str, list[JobCost]]]:
        """The same kind of model made lighter, then the task's quick models, the most flexible first."""
        dataset, name = self.forecaster.dataset, self.jobs[0].model
        entries = dataset.task.models
        same = [(kind, it) for kind, entry in entries.items() if entry is self.model.entry for it in entry.lighter]
        quick = sorted((entry.stand_in, kind) for kind, entry in entries.items() if entry.stand_in)
        for kind, params in [*same, *((kind, {}) for _, kind in quick)]:
            settings = ModelConfig.model_validate({"type": kind, "params": params})
            config = self.config.model_copy(update={"models": {name: settings}})
            try:
                costs = self.forecaster.costs(prepare(name, config, dataset), self.jobs)
            except ModelError:
                continue
            written = ", ".join(f"{key}: {value}" for key, value in params.items())
            yield f"The model {{type: {kind}, params: {{{written}}}}}" if params else f"The model {kind}", costs


def _memory(costs: Sequence[JobCost]) -> float:
    return max(cost.memory for cost in costs)
