"""What a check yields."""

from collections.abc import Iterator
from typing import Literal

Severity = Literal["critical", "warning", "note"]
Alarms = Iterator[tuple[Severity, str, str | None]]  # with the sentence, and the model that it is about
