"""Whole processes, timed in turn."""

import compileall
import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

EVALREPORT = Path(sys.executable).with_name("evalreport")
ROOT = Path(__file__).parent.parent
Command = Sequence[str | Path]

# pip compiled the peers as it installed them, as it does our wheel. An editable install is not compiled.
compileall.compile_dir(ROOT / "evalreport", quiet=1)

_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "EVIDENTLY_DISABLE_TELEMETRY": "1",
    "PLOOMBER_STATS_ENABLED": "false",
    "PLOOMBER_VERSION_CHECK_DISABLED": "true",
    "DISABLE_LATEST_VERSION_CHECK": "true",
    "DISABLE_DEEPCHECKS_ANONYMOUS_TELEMETRY": "true",
    "MPLBACKEND": "Agg",
}


def seconds(command: Command, status: int = 0, **environment: str) -> float:
    """The wall time of one run, which must exit with `status`."""
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | _NO_TELEMETRY | environment, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start


def in_turn(commands: Mapping[str, Command], rounds: int) -> dict[str, float]:
    """The median time of each command. They take turns, so that a slow spell of the machine hits all alike."""
    times = [{name: seconds(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: statistics.median(round_[name] for round_ in times) for name in commands}


def peak_megabytes(command: Command) -> float:
    """The most memory that a process and its children hold at once. Watching slows it, so this run is not timed."""
    peak = 0
    with psutil.Popen(command, env=os.environ | _NO_TELEMETRY, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(part.memory_info().rss for part in [process, *process.children(recursive=True)]))
            time.sleep(0.005)
    return peak / 1e6
