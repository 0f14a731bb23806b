"""Calls into a driver or a store's client: each ends within a set time, and no error repeats a credential."""

import os
import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from threading import Thread
from typing import TypeVar
from urllib.parse import unquote

from evalreport.core.errors import DataError

Reply = TypeVar("Reply")

_SECRET_VARIABLE = re.compile(r"(AWS|AZURE|GOOGLE)\w*(KEY|KEY_ID|TOKEN|SECRET|PASSWORD|CONNECTION_STRING)|PGPASSWORD")
_MOST_LETTERS = 400


class ServerError(DataError):
    """A store or a database failed, or stayed silent."""


@dataclass(frozen=True)
class Guard:
    """The calls to one source."""

    source: str  # for messages
    seconds: float
    url: str = field(default="", repr=False)

    def call(self, function: Callable[..., Reply], *arguments: object) -> Reply:
        """The function's answer. Few clients have a timeout for every stage, so it runs in a thread of its own."""
        outcome: Future[Reply] = Future()

        def run() -> None:
            try:
                outcome.set_result(function(*arguments))
            except BaseException as error:
                outcome.set_exception(error)

        Thread(target=run, daemon=True).start()
        if not wait([outcome], self.seconds).done:
            remedy = "If it is only slow, raise timeout."
            raise ServerError(f"{self.source}: there was no answer for {self.seconds:g} seconds. {remedy}")
        error = outcome.exception()
        if error is None or isinstance(error, DataError | MemoryError):
            return outcome.result()
        # Raised apart from the original, which no traceback or log handler can then reach.
        raise ServerError(f"{self.source}: cannot read it. {self._redacted(getattr(error, 'orig', error))}")

    def _redacted(self, error: BaseException) -> str:
        text = str(error).partition("Query was:")[0].replace(self.url or "\0", "its URL")
        secrets = [value for name, value in os.environ.items() if value and _SECRET_VARIABLE.fullmatch(name)]
        secrets += [part for value in secrets for part in re.findall(r"(?:AccountKey|sig)=([^;&]+)", value)]
        for secret in sorted({*secrets, *_url_secrets(self.url)}, key=len, reverse=True):
            pattern = re.escape(secret)
            text = re.sub(pattern if len(secret) > 5 else rf"(?<!\w){pattern}(?!\w)", "***", text, flags=re.IGNORECASE)
        return " ".join(text.split())[:_MOST_LETTERS] or type(error).__name__


def _url_secrets(url: str) -> set[str]:
    """The login and the options of a URL, whole and in the pieces into which a parser may cut an unescaped one."""
    login = url.partition("://")[2].rpartition("@")[0]
    options = [option.partition("=")[2] or option for option in re.split("[?&;]", unquote(url))[1:]]
    options += [option.partition("=")[2] for option in re.split("[?&]", url)[1:]]
    wholes = [spelled for it in (*login.split(":", 1), *options) for spelled in (it, unquote(it))]
    return {piece for whole in wholes for piece in (whole, *re.split(r"[@/:?#&=%\[\]\s,]", whole)) if piece}
