"""The scripts of an interactive page: the Vega runtime, and ours."""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import vl_convert

from evalreport.core.errors import OutputError
from evalreport.core.files import write_atomically
from evalreport.report.cache import cache_folder
from evalreport.report.charts.chart import VEGA_LITE

_OURS = ("charts.js", "saving.js", "tables.js", "threshold.js", "page.js")


@dataclass(frozen=True)
class Script:
    """A script, and the hash by which the page's policy lets it run."""

    code: str
    digest: str


@cache
def page_scripts() -> list[Script]:
    """The scripts in the order in which they run."""
    folder = files("evalreport.templates") / "scripts"
    ours = "\n".join((folder / name).read_text(encoding="utf-8") for name in _OURS)
    return [
        Script(code, "sha256-" + base64.b64encode(hashlib.sha256(code.encode()).digest()).decode())
        for code in (_runtime(), ours)
    ]


def _runtime() -> str:
    """Vega, Vega-Lite and Vega-Embed. vl-convert takes a second or two to bundle them, so the bundle is kept."""
    path = cache_folder() / f"vega-{vl_convert.__version__}-{VEGA_LITE}.js"  # type: ignore[attr-defined]
    with suppress(OSError, UnicodeError):
        if bundle := path.read_text(encoding="utf-8"):
            return bundle
    bundle = vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]
    with suppress(OSError, OutputError):
        write_atomically(path, bundle.encode())
    return bundle
