"""The commands and their options."""

import os
from pathlib import Path
from typing import Any

import click

from evalreport import __version__

CATALOGUES = ("datasets", "formats", "models", "metrics", "sections", "findings")

_PATH = click.Path(path_type=Path, readable=False)  # the commands say themselves what is wrong with a path
_configs = click.argument("paths", metavar="CONFIG_OR_FOLDER...", nargs=-1, required=True, type=_PATH)
_out = click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="reports",
    metavar="DIR",
    show_default=True,
    help="The output folder.",
)
_settings = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Override a key, as in --set split.folds=10."
)
_allow_code = click.option(
    "--allow-code", is_flag=True, help="Let configs import code, load pickles and query servers."
)
_static = click.option("--static", is_flag=True, help="Leave the scripts out of the page.")
_open = click.option("--open", "open_after", is_flag=True, help="Open the result in a browser.")


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done; 1 a failure of evalreport or the machine; 2 bad config or data; 3 a gate failed.",
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def commands() -> None:
    """Evaluate classifiers from a short YAML file into one self-contained HTML report.

    \b
    To start from a table of your own:
      evalreport init data.csv --target COLUMN -o my.yaml
      evalreport run my.yaml --open
    """


@commands.command()
@_configs
@_out
@_settings
@_open
@_static
@click.option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]")
@click.option("--scheduler", metavar="ADDRESS", help="Train on a Dask cluster, such as tcp://host:8786.")
@click.option("--junit", type=_PATH, metavar="FILE", help="Write the gates as JUnit XML.")
@click.option("--markdown", type=_PATH, metavar="FILE", help="Write a summary for a pull request.")
@click.option(
    "--export",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Write the best trained model, refitted on all rows, and the held-out predictions. Both hold data.",
)
@click.option("--accept", is_flag=True, help="Make this run the reference for max_drop gates.")
@_allow_code
@click.option(
    "-q",
    "--quiet",
    is_flag=True,
    help="Print only errors, critical findings, and gates that failed or compared nothing.",
)
def run(paths: tuple[Path, ...], **options: Any) -> int:
    """Evaluate configs and write their reports."""
    if options["junit"] or options["markdown"]:
        from evalreport.tracking.ci.summaries import withdraw_summaries

        withdraw_summaries(options["junit"], options["markdown"])

    from evalreport.batch.discovery import find_configs
    from evalreport.report import Renderer

    if options["jobs"]:
        os.environ["OMP_NUM_THREADS"] = str(options["jobs"])  # which Arrow's readers go by
    configs = find_configs(paths)
    # The drawing process starts before anything else is imported. In a batch, each worker has its own.
    renderer = Renderer(options["static"]) if len(configs) == 1 else None
    try:
        from evalreport.cli.run import run_command

        return run_command(configs, renderer, **options)
    finally:
        if renderer:
            renderer.close()


@commands.command()
@click.argument("data")
@click.option("--target", metavar="COLUMN", help="The column with the true class. Without it, likely ones are listed.")
@click.option("-o", "--output", type=_PATH, metavar="FILE", help="Write the config to a new file.")
def init(data: str, target: str | None, output: Path | None) -> None:
    """Print a commented, working config for a file, a folder or a glob."""
    from evalreport.cli.init import init_command

    init_command(data, target, output)


@commands.command()
@_configs
@_settings
@_allow_code
def check(paths: tuple[Path, ...], settings: tuple[str, ...], allow_code: bool) -> int:
    """Check configs and their data, and try each model on a few rows."""
    from evalreport.cli.check import check_command

    return check_command(paths, settings, allow_code)


@commands.command()
@click.argument("results", metavar="RESULTS.json", type=_PATH)
@_out
@_open
@_static
@click.option(
    "--template",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    metavar="DIR",
    help="A folder of templates that extend or replace the built-in ones.",
)
def render(results: Path, out: Path, open_after: bool, static: bool, template: Path | None) -> None:
    """Draw a page again from a results or history file."""
    from evalreport.report import Renderer

    with Renderer(static) as renderer:
        from evalreport.batch.redraw import redraw
        from evalreport.cli.terminal import open_in_browser, say
        from evalreport.tracking.output.paths import Folder

        page = redraw(results, Folder(out), renderer, template)
    say(f"Report: {page}")
    if open_after:
        open_in_browser(page)


@commands.command("list")
@click.argument("catalogue", required=False, type=click.Choice(CATALOGUES))
def list_catalogues(catalogue: str | None) -> None:
    """List the names that configs and reports use."""
    from evalreport.cli.catalogues import list_command

    list_command([catalogue] if catalogue else CATALOGUES)


@commands.command()
def schema() -> None:
    """Print a JSON Schema of configs, for editors."""
    from evalreport.cli.catalogues import schema_command

    schema_command()
