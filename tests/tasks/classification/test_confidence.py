import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.verdicts.exports import WORLDS


def draw(world, seed=0, rows=400):
    values, truth, said = WORLDS[world](np.random.default_rng(seed), rows)
    return {"y": truth, "c": values, "said": said}


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("key", ["probability", "score"])
def test_beside_its_labels_a_confidence_is_refused_and_a_probability_is_not(load, refusal, world, key):
    for seed in range(3):
        data, model = draw(world, seed), {"predicted": "said", key: "c"}
        if world.startswith("Due"):
            assert 'Write confidence: "c"' in refusal(data, model=model)
        else:
            assert load(data, model=model).stored["m"].score.tolist() == data["c"].tolist()


@pytest.mark.parametrize("world", ["Due: a strong model's confidence", "Due: few rows are positive"])
def test_without_labels_the_truth_shows_a_confidence(refusal, world):
    assert "confidence" in refusal(draw(world), model={"probability": "c"})


@pytest.mark.parametrize("world", [world for world in WORLDS if world.startswith("Not due")])
def test_without_labels_a_probability_passes_with_a_note_if_it_is_never_low(load, world):
    data = draw(world)
    notes = load(data, model={"probability": "c"}).info.notes
    assert any("never below 0.5" in note for note in notes) == (data["c"].min() >= 0.5)


def test_both_remedies_work(load):
    data = draw("Due: a strong model's confidence")
    score = load(data, model={"predicted": "said", "confidence": "c"}).stored["m"].score
    assert roc_auc_score(data["y"], score) > 0.9 > 0.6 > roc_auc_score(data["y"], data["c"])
    stated = load(data, model={"predicted": "said", "probability": {"true": "c"}}).stored["m"].score
    assert stated.tolist() == data["c"].tolist()


@pytest.mark.parametrize("rows", ["1,1,.7\n1,1,.6\n0,0,.9\n0,0,.8\n", "1,1,1\n0,0,1\n", "1,1,70\n1,1,95\n0,0,90\n"])
def test_few_rows_pure_leaves_and_per_cents(refusal, rows):
    assert "confidence" in refusal("y,said,c\n" + rows, model={"predicted": "said", "score": "c"})


def test_of_more_classes_one_column_is_refused(refusal):
    message = refusal("y,said,c\na,a,.7\nb,b,.6\nc,a,.4\n", model={"predicted": "said", "probability": "c"})
    assert "confidence" in message and "predicted alone" in message
