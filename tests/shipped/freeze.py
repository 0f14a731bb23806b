"""Keep today's results of the shipped configs. Run `python -m tests.shipped.freeze` after a change that is meant."""

import json
import lzma
from pathlib import Path

import evalreport

KEPT = Path(__file__).with_name("results.json.xz")
CONFIGS = sorted((Path(__file__).parents[2] / "configs").glob("*.yaml"))


def results_of(config):
    results = json.loads(evalreport.run(config).results.to_json())
    del results["created"]
    return results


if __name__ == "__main__":
    KEPT.write_bytes(lzma.compress(json.dumps({config.stem: results_of(config) for config in CONFIGS}).encode()))
