"""Jobs sent to the workers within the cores and the memory, after a word on those that will be costly."""

from collections.abc import Generator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from evalreport.config import Config
from evalreport.core.errors import CostWarning, MemoryWarning
from evalreport.training.costs.advice import Adviser
from evalreport.training.costs.figures import memory_size
from evalreport.training.costs.forecast import Forecaster, JobCost
from evalreport.training.costs.growth import FLOAT
from evalreport.training.costs.schedule import WORTH_PROCESSES, Resources, plan_waves
from evalreport.training.fitting import Workload
from evalreport.training.jobs import Job, JobResult, perform
from evalreport.workers import Workers
from evalreport.workers.memory import claimed
from evalreport.workers.notices import announce


@dataclass
class Dispatcher:
    """For the jobs of one report."""

    config: Config
    work: Workload
    forecaster: Forecaster
    workers: Workers
    # Each further batch of fits takes time of its own, but no more memory, so that is spoken of once.
    _too_large: set[str] = field(default_factory=set)
    _is_crowded: bool = False

    def foresee(self, jobs: Sequence[Job], doing: str) -> list[JobCost]:
        """The cost of each job. Whatever is very long or large is announced."""
        resources, costs = self._resources(), dict[int, JobCost]()
        for name, model in self.work.models.items():
            if own := {at: job for at, job in enumerate(jobs) if job.model == name}:
                adviser = Adviser(self.config, self.forecaster, resources, model, list(own.values()))
                found = self.forecaster.costs(model, adviser.jobs)
                costs.update(zip(own, found, strict=True))
                if name not in self._too_large and (notice := adviser.notice(found, doing)):
                    self._too_large |= {name} if isinstance(notice, MemoryWarning) else set()
                    announce(notice)
        ordered = [costs[at] for at in range(len(jobs))]
        needs, count = resources.needs(ordered), resources.at_once(ordered)
        if _is_heavy(ordered) and count < len(needs) and not (self._too_large or self._is_crowded):
            self._is_crowded = True
            sizes = f"roughly {memory_size(sum(needs))} of memory, and {memory_size(resources.free)} is free"
            said = f"{len(needs)} fits side by side may need {sizes}, so they run {count} at a time."
            announce(CostWarning(self.config.origin.describe((), said)))
        return ordered

    def run(self, jobs: Sequence[Job], doing: str) -> Generator[tuple[int, JobResult], None, None]:
        """Each job's place and result. The longest start first."""
        if not jobs:
            return
        costs, resources = self.foresee(jobs, doing), self._resources()
        with nullcontext(1) if resources.is_cluster else claimed(resources.needs(costs)) as at_once:
            for wave in plan_waves(costs, resources.cores, at_once):
                cores = {at: resources.threads(costs[at], len(jobs[at].fold.train), wave) for at in wave.places}
                sent = [replace(jobs[at], cores=count) for at, count in cores.items()]
                heavy = _is_heavy([costs[at] for at in wave.places])
                results = self.workers.at_most(wave.processes).map(perform, self.work, sent, heavy=heavy)
                yield from zip(wave.places, results, strict=True)

    def cores_alone(self, job: Job) -> int:
        """The cores for a fit that this process does by itself, such as the one for export."""
        resources = Resources.of(Workers(self.workers.jobs), shared=0)
        (cost,) = self.forecaster.costs(self.work.models[job.model], [job])
        return resources.threads(cost, len(job.fold.train), next(iter(plan_waves([cost], resources.cores, 1))))

    def _resources(self) -> Resources:
        return Resources.of(self.workers, shared=FLOAT * (self.work.features.size + self.work.frame.size))


def _is_heavy(costs: Sequence[JobCost]) -> bool:
    return len(costs) > 1 and sum(cost.seconds for cost in costs) > WORTH_PROCESSES
