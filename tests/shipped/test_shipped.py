import json
import lzma

import pytest

from tests.shipped.freeze import CONFIGS, KEPT, results_of

EXPECTED = json.loads(lzma.decompress(KEPT.read_bytes()))


def differences(got, kept, tolerance, place=()):
    """Fields may be added, so only the kept ones are compared."""
    if isinstance(kept, dict) and isinstance(got, dict):
        return [each for key in kept for each in differences(got.get(key), kept[key], tolerance, (*place, key))]
    if isinstance(kept, list) and isinstance(got, list) and len(got) == len(kept):
        return [each for pair in zip(got, kept, strict=True) for each in differences(*pair, tolerance, place)]
    is_same = got == pytest.approx(kept, abs=tolerance) if isinstance(kept, float) else got == kept
    return [] if is_same else [(place, got, kept)]


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_gives_the_kept_results(config):
    got, kept = results_of(config), EXPECTED[config.stem]
    versions = [results["provenance"].pop("versions") for results in (got, kept)]
    for key in ("rows", "support", "split", "listed"):
        assert got[key] == kept[key]
    assert {finding["code"] for finding in got["findings"]} == {finding["code"] for finding in kept["findings"]}
    metric = "roc_auc" if kept["listed"][0] == "cost" else kept["listed"][0]  # a cost has units of its own
    leading = [
        [row["value"] for row in it["metrics"] if (row["metric"], row["class"], row["slice"]) == (metric, None, None)]
        for it in (got, kept)
    ]
    assert leading[0] == pytest.approx(leading[1], abs=0.01)  # another scikit-learn grows other trees
    if all(versions[0].get(name) == versions[1].get(name) for name in ("scikit-learn", "numpy", "scipy")):
        assert differences(got, kept, 1e-3) == []
