"""A page drawn again from a results file."""

from pathlib import Path

from evalreport.config.values import check_name
from evalreport.core.errors import DataError
from evalreport.core.files import PAGE_MARK, check_replaceable, write_atomically
from evalreport.report import Renderer
from evalreport.results.envelope import Results, Run
from evalreport.results.reading import read_results
from evalreport.tracking.history.archive import Archive, stamp
from evalreport.tracking.output.paths import Folder


def redraw(path: Path, folder: Folder, renderer: Renderer, template: Path | None = None) -> Path:
    """Write the page of the run in `path`, and say where."""
    results = read_results(path, Results)
    try:
        check_name(results.name)
    except ValueError as error:
        raise DataError(f"{path}: {error}.") from None
    results = Archive(path.absolute().parent).with_trend(results, path.name)
    page = folder.page(f"{results.name}-{stamp(results)}" if _has_other_run(folder, results) else results.name)
    check_replaceable(page, PAGE_MARK, "choose another folder with --out")
    write_atomically(page, renderer.page(results, template).encode())
    return page


def _has_other_run(folder: Folder, results: Results) -> bool:
    """Whether NAME.html belongs to another run, which this one must not be taken for."""
    try:
        latest = read_results(folder.results(results.name), Run)
    except DataError:
        return False
    return (latest.created, latest.metrics, latest.gates) != (results.created, results.metrics, results.gates)
