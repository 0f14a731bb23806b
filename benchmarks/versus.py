"""evalreport against its peers, side by side on fresh data. Installs them under `.peers/`; prints Markdown.

python -m benchmarks.versus [PART...]
"""

import statistics
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from benchmarks import inputs
from benchmarks.browser import page_times
from benchmarks.timing import EVALREPORT, ROOT, Command, in_turn, peak_megabytes, seconds

SCRIPTS = Path(__file__).with_name("peers")
# Most peers no longer import on the newest libraries, hence the caps.
REQUIREMENTS = {
    "evidently": ["evidently==0.7.23", "pandas<3.1"],
    "deepchecks": [
        "deepchecks==0.19.1",
        "scikit-learn<1.6",
        "numpy<2",
        "pandas<3",
        "setuptools<80",
        "ipython<9",
        "anywidget",
    ],
    "skore": ["skore==0.28.0"],
    "sklearn-evaluation": ["sklearn-evaluation==0.12.2", "mistune<2", "six"],
    "scikit-plot": ["scikit-plot==0.3.7", "matplotlib<3.9", "scipy<1.12", "pandas<3", "six"],
    "rapidstats": ["rapidstats==0.4.2", "pandas", "pyarrow"],
}
REPORTERS = [peer for peer in REQUIREMENTS if peer != "rapidstats"]


def peer_command(peer: str, source: str | Path, folder: Path) -> Command:
    """A peer's script, in an environment of its own."""
    home = ROOT / ".peers" / peer
    python = home / EVALREPORT.parent.name / "python"
    if not (home / "installed").exists():
        venv.create(home, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS[peer]], check=True)
        (home / "installed").touch()
    return [python, SCRIPTS / f"with_{peer.replace('-', '_')}.py", source, folder / f"{peer}.html"]


def race(
    title: str, config: Path, source: str | Path, folder: Path, peers: list[str], rounds: int
) -> dict[str, Command]:
    """Time our default report and each peer's."""
    commands = {"evalreport": [EVALREPORT, "run", config, "--out", folder / "reports"]}
    commands |= {peer: peer_command(peer, source, folder) for peer in peers}
    times = in_turn(commands, rounds)
    ours = times.pop("evalreport")
    others = "; ".join(f"{peer} {time:.2f} s ({time / ours:.1f}×)" for peer, time in times.items())
    print(f"| {title} | {ours:.2f} s | {others} |", flush=True)
    return commands


def _binary(folder: Path, rows: int) -> tuple[Path, Path]:
    data = inputs.save(inputs.two_classes(rows), folder / "binary.csv")
    return inputs.config_for(data, model={"probability": "score"}), data


def iris(folder: Path) -> None:
    race("`configs/iris.yaml`", ROOT / "configs/iris.yaml", "iris", folder, REPORTERS, 7)


def million(folder: Path) -> None:
    race("1M binary predictions, CSV", *_binary(folder, 10**6), folder, REPORTERS, 5)


def ten_classes(folder: Path) -> None:
    data = inputs.save(inputs.many_classes(10**5, 10), folder / "classes.csv")
    race("100,000 rows of 10 classes", inputs.config_for(data, model={"probability": "p*"}), data, folder, REPORTERS, 5)


def ten_million(folder: Path) -> None:
    commands = race("10M binary predictions, CSV", *_binary(folder, 10**7), folder, ["sklearn-evaluation"], 3)
    ours, theirs = map(peak_megabytes, commands.values())
    print(f"| The same, peak memory | {ours:,.0f} MB | sklearn-evaluation {theirs:,.0f} MB ({theirs / ours:.1f}×) |")


def intervals(folder: Path) -> None:
    _, data = _binary(folder, 10**6)

    def call_time(command: Command) -> float:
        seconds(command)
        return float(Path(command[-1]).read_text())

    ours = statistics.median(
        call_time([sys.executable, SCRIPTS / "with_evalreport.py", data, folder / "seconds"]) for _ in range(5)
    )
    theirs = call_time(peer_command("rapidstats", data, folder))
    title = "AUC and AP with intervals, 1M rows, from Python"
    print(f"| {title} | {ours:.2f} s | rapidstats, AUC alone, {theirs:.0f} s ({theirs / ours:.0f}×) |")


def training(folder: Path) -> None:
    data = inputs.save(inputs.mixed(50_000), folder / "mixed.csv")
    config = inputs.config_for(data, models=["logistic_regression", "random_forest", "gradient_boosting"])
    commands = {
        "ours": [EVALREPORT, "run", config, "--out", folder / "reports"],
        "plain": [sys.executable, SCRIPTS / "with_cross_validate.py", data],
    }
    ours, plain = in_turn(commands, 3).values()
    title = "Three models, five folds, 50,000 mixed rows"
    print(f"| {title} | {ours:.1f} s | plain `cross_validate` {plain:.1f} s (we take {ours / plain:.2f}× as long) |")


def start_up(folder: Path) -> None:
    (config := folder / "typo.yaml").write_text("dataset: iris\nmodel: lda\nmetrics: [f1]\nsplit: {test_szie: 0.2}\n")
    runs = [
        ([EVALREPORT, "--help"], 0),
        ([EVALREPORT, "run", config, "--out", folder / "reports"], 2),
        ([sys.executable, "-c", "import sklearn"], 0),
    ]
    helping, error, importing = (statistics.median(seconds(*run) for _ in range(9)) for run in runs)
    print(f"| `--help`; a config error | {helping:.2f} s; {error:.2f} s | `import sklearn` {importing:.2f} s |")


def page(folder: Path) -> None:
    seconds([EVALREPORT, "run", ROOT / "configs/credit.yaml", "--out", folder])
    seconds(peer_command("evidently", _binary(folder, 4454)[1], folder))
    ours, theirs, slider = page_times(folder / "credit.html", folder / "evidently.html")
    print(f"| The credit page, to its first chart | {ours:.0f} ms | evidently {theirs:.0f} ms ({theirs / ours:.1f}×) |")
    print(f"| One move of its threshold slider | {slider:.1f} ms | a frame is 16.7 ms |")


PARTS = [iris, million, ten_classes, ten_million, intervals, training, start_up, page]

if __name__ == "__main__":
    print("| Work | evalreport | Peers (times as long) |\n|---|---:|---|")
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
