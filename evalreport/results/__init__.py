"""All that a report shows, as typed records that round-trip through strict JSON.

Results hold aggregates only. Classes and models are referred to by name. `docs/results.md` describes the file.
"""
