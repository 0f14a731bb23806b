"""Where a config came from, down to the line of each key."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from evalreport.core.errors import ConfigError

Location = tuple[str | int, ...]

_LOGIN = re.compile(r'(?<=://)([^\s/"]*:|\S*[@?])[^\s"]*')  # the rest of a URL that may hold one


@dataclass
class Origin:
    """Where a config came from, and the problems found in it so far."""

    path: Path | None = None
    places: dict[Location, str] = field(default_factory=dict)  # "file:line" or "--set"
    problems: list[tuple[Location, str]] = field(default_factory=list)
    allow_code: bool = False

    def resolve(self, path: str | Path) -> Path:
        """A path in the config, as seen from the working directory."""
        folder = self.path.parent if self.path else Path()
        return folder / os.path.expanduser(path)  # noqa: PTH111 (pathlib's raises for an unknown user)

    def place(self, location: Location) -> str:
        """The file and line of a key or, if it is absent, of the nearest key around it."""
        while location and location not in self.places:
            location = location[:-1]
        return self.places.get(location, str(self.path or "config"))

    def describe(self, location: Location, message: str) -> str:
        """A problem as `file:line: key: message`. A password that was put in the wrong place is not repeated."""
        key = ".".join(str(part) for part in location)
        return ": ".join(part for part in (self.place(location), key, _LOGIN.sub("...", message)) if part)

    def raise_problems(self) -> None:
        """Report every problem at once, in the order of the file."""
        order = {place: rank for rank, place in enumerate(dict.fromkeys(self.places.values()))}
        problems = sorted(dict.fromkeys(self.problems), key=lambda problem: order.get(self.place(problem[0]), -1))
        if problems:
            raise ConfigError("\n".join(self.describe(*problem) for problem in problems))
