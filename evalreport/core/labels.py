"""Which of some labels a written one means. Data, configs, gates and estimators all match them here."""

from collections.abc import Iterable
from decimal import Decimal

from evalreport.core.spelling import label_key, tidy

_BITS = {"false": Decimal(0), "true": Decimal(1), Decimal(0): "false", Decimal(1): "true"}


class Labels:
    """The names of classes or tags, in order."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self._exact = {name: at for at, name in enumerate(self.names)}
        self._by_key: dict[object, list[int]] = {}
        for at, name in enumerate(self.names):
            self._by_key.setdefault(label_key(name), []).append(at)

    def __len__(self) -> int:
        return len(self.names)

    def alike(self, label: str) -> list[int]:
        """The place of the name that a label is, else all that it equals but for case or number spelling."""
        if (label := tidy(label)) in self._exact:
            return [self._exact[label]]
        key = label_key(label)
        is_binary = len(self) == 2 and all(known in _BITS for known in self._by_key)  # then True is 1, as in Python
        return self._by_key.get(key) or (self._by_key.get(_BITS.get(key), []) if is_binary else [])

    def find(self, label: str) -> int | None:
        """The place of the one name that a label means."""
        alike = self.alike(label)
        return alike[0] if len(alike) == 1 else None

    def name_of(self, label: str | None) -> str | None:
        """The one name that a label means."""
        return None if label is None or (at := self.find(label)) is None else self.names[at]
