"""How often each verdict is right and wrong. Seeded; prints Markdown. It needs the `benchmarks` extra.

python -m benchmarks.verdicts [PART...] [--draws N]
"""

import argparse
from importlib import import_module

PARTS = ["dependence", "leads", "learners", "nights", "findings", "real_columns", "exports", "sources"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
parser.add_argument("--draws", type=int, default=400, help="datasets for each cell")
options = parser.parse_args()
for part in options.parts:
    for header, *rows in import_module(f"benchmarks.verdicts.{part}").tables(options.draws):
        print("|", " | ".join(header), "|\n|---|" + "--:|" * (len(header) - 1))
        for row in rows:
            print("|", " | ".join(f"{cell:.0%}" if isinstance(cell, float) else str(cell) for cell in row), "|")
        print(flush=True)
