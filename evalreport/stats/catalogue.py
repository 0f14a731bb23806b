"""From what a config writes to a metric."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from evalreport.core.errors import ConfigError, did_you_mean
from evalreport.core.rows import MetricSpec
from evalreport.stats.custom import custom_metric, import_function
from evalreport.stats.metric import AVERAGES, Definition, Disparity, Metric, metric_name


@dataclass(frozen=True)
class Catalogue:
    """The metrics of one task. Validation, `evalreport list`, the page and the reference all read from here."""

    metrics: Mapping[str, Definition]
    # What a custom function is given, by a pattern in the name of its second parameter. The last is the default.
    arguments: Mapping[str, str]
    synonyms: Mapping[str, str] = field(default_factory=dict)
    # Metrics with a number in their name: the pattern, the largest number allowed, and the definition for a number.
    families: Sequence[tuple[str, float, Callable[[float], Definition]]] = ()
    disparities: Mapping[str, Disparity] = field(default_factory=dict)
    averages: Mapping[str, str] = field(default_factory=dict)  # what each of `AVERAGES` adds to a metric's meaning

    def find(self, spec: MetricSpec) -> Metric:
        """The metric for a name or a function. Raises `ConfigError`."""
        name = metric_name(spec)
        if callable(spec) or ":" in spec:
            return custom_metric(name, spec if callable(spec) else import_function(spec), self.arguments)
        stem, _, suffix = _plain(name).rpartition("_")
        if suffix not in AVERAGES:
            stem, suffix = _plain(name), ""
        stem = self.synonyms.get(stem, stem)
        definition = self.metrics.get(stem) or self._of_family(stem)
        if definition is None:
            means = [f"{key}_{mean}" for key, d in self.metrics.items() if d.per_part for mean in AVERAGES]
            hint = did_you_mean(name, [*self.metrics, *means, *self.disparities], most=len(self.metrics))
            raise ConfigError(f'unknown metric "{name}". {hint}')
        if suffix and not definition.per_part:
            raise ConfigError(f"{stem} is not averaged in that way. Write {stem}.")
        return Metric(name, definition, suffix or None, self.averages)

    def disparity(self, spec: MetricSpec) -> Disparity | None:
        """The measure of disparity that a config's name means, if it is one."""
        return self.disparities.get(_plain(spec).replace("equalised", "equalized")) if isinstance(spec, str) else None

    def meanings(self) -> dict[str, str]:
        """A sentence on each metric and each measure of disparity."""
        return {name: each.meaning for entries in (self.metrics, self.disparities) for name, each in entries.items()}

    def _of_family(self, stem: str) -> Definition | None:
        for pattern, most, define in self.families:
            if match := re.fullmatch(pattern, stem):
                if not 0 < float(match[1]) <= most:
                    raise ConfigError(f"the number in {stem} must be above 0 and at most {most}.")
                return define(float(match[1]))
        return None


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())
