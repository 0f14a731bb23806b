"""The Jinja sandbox: our templates, and a user's folder in front of them."""

import base64
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    Environment,
    FunctionLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateError,
    TemplateNotFound,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from evalreport.core import display
from evalreport.core.errors import InputError
from evalreport.report.cache import TemplateCache
from evalreport.report.palette import COLOURS, colour

LARGEST_FILE = 5_000_000
_MEDIA_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}
_LONG_WORD = re.compile(r"\S{12}")
_JOINT = re.compile(r"(?<=[^\W_][_/])(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])")
_FILTERS = (
    display.capital,
    display.count,
    display.cutoff,
    display.day,
    display.listing,
    display.minute,
    display.number,
    display.p_value,
    display.percent,
    display.plural,
    display.sentence,
    display.shorten,
    display.signed,
    display.span,
    display.with_span,
)


@cache
def builtin_environment() -> Environment:
    """Our templates alone."""
    return _environment(None)


def environment_for(folder: Path | None) -> Environment:
    """The templates in `folder`, then ours. Ours also answer to "evalreport/NAME", so that they can be extended."""
    if folder is None:
        return builtin_environment()
    if not folder.is_dir():
        raise InputError(f"{folder}: the template folder does not exist.")
    return _environment(folder.resolve())


@contextmanager
def blaming(folder: Path | None) -> Iterator[None]:
    """Turn a failure in a template of `folder` into an error that gives its file and line."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if folder and Path(frame.filename).is_relative_to(folder.resolve())]
        if not theirs:
            raise
        missing = isinstance(error, TemplateNotFound)
        problem = f"there is no template {error} in the folder or among the built-in ones" if missing else str(error)
        if isinstance(error, RecursionError):
            problem = 'a template includes or extends itself. To extend a built-in one, write "evalreport/NAME"'
        raise InputError(f"{theirs[-1].filename}:{theirs[-1].lineno}: {display.sentence(problem)}") from None


def _environment(folder: Path | None) -> Environment:
    ours = PackageLoader("evalreport.templates", ".")
    theirs = [FunctionLoader(partial(_source, folder))] if folder else []
    environment = ImmutableSandboxedEnvironment(
        loader=ChoiceLoader([PrefixLoader({"evalreport": ours}), *theirs, ours]),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        finalize=_printable,
        auto_reload=False,
        bytecode_cache=TemplateCache(),
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    # Jinja's own `count` is only another name for `length`.
    environment.filters.update({function.__name__: function for function in _FILTERS})
    environment.filters["breakable"] = _breakable
    environment.globals.update(colours=COLOURS, colour=colour)
    if folder:
        environment.globals["inline"] = lambda name: _data_url(folder, name)
    return environment


def _printable(value: Any) -> Any:
    """Markup has been through this already, piece by piece."""
    return display.legible(value) if type(value) is str else value


def _breakable(text: str) -> str:
    """A long name such as Old_Town_East or OldTownEast, marked to wrap between its words rather than within one."""
    return Markup("<wbr>").join(_JOINT.split(display.legible(text))) if _LONG_WORD.search(text) else text


def _read(folder: Path, name: str) -> bytes | None:
    """A file of the folder. Nothing outside it can be read, by `..` or through a link."""
    path = (folder / name).resolve()
    if not path.is_relative_to(folder):
        raise InputError(f"{name} is outside the template folder. Copy it into the folder.")
    if not path.is_file():
        return None
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{name} is larger than {LARGEST_FILE // 1_000_000} MB. Use a smaller file.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def _source(folder: Path, name: str) -> tuple[str, str, None] | None:
    if (content := _read(folder, name)) is None:
        return None
    try:
        return content.decode("utf-8-sig"), str(folder / name), None
    except UnicodeDecodeError:
        raise InputError(f"{folder / name}: this template is not UTF-8. Save it as UTF-8.") from None


def _data_url(folder: Path, name: str) -> str:
    """A picture or a font of the folder, as an address that needs no request."""
    if (media_type := _MEDIA_TYPES.get(Path(name).suffix.lower())) is None:
        raise TemplateError(f"{name} cannot be inlined. Use one of {', '.join(_MEDIA_TYPES)}")
    if (content := _read(folder, name)) is None:
        raise TemplateError(f"there is no {name} in the template folder")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
