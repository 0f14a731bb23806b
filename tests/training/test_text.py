import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

import evalreport
from evalreport.core.errors import ConfigError
from evalreport.protocols.analysis import sections
from evalreport.training.fitting import TrainingSet

HOLDOUT = {"test_size": 0.3}


def reviews(signs=("dreadful", "splendid"), filler=8, glue=" ", words=None):
    rng = np.random.default_rng(0)
    y, words = rng.integers(0, 2, 300), words or [f"zork{at}" for at in range(400)]
    texts = [glue.join(rng.permutation([*rng.choice(words, filler), signs[k]])) for k in y]
    table = pd.DataFrame({"review": texts, "x": rng.normal(size=300), "shop": rng.choice(list("abc"), 300), "y": y})
    table.loc[::29, ["review", "x"]] = np.nan
    return table


def auc(got):
    return got.sample.truth[got.models["m"].output.score.argsort()][-30:].mean()  # among the highest scores


def test_text_gives_the_scores_of_tf_idf_by_hand(predictions):
    table = reviews()
    got = predictions(table, dataset={"features": ["review"]}, models={"m": "logistic_regression"}, split=HOLDOUT)
    train, test = train_test_split(table.fillna({"review": ""}), test_size=0.3, stratify=table.y, random_state=0)
    by_hand = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression()).fit(train.review, train.y)
    assert_allclose(got.models["m"].output.score, by_hand.predict_proba(test.sort_index().review)[:, 1], atol=1e-6)


@pytest.mark.parametrize(
    ("model", "is_sparse"),
    [
        ("logistic_regression", True),
        ({"type": "random_forest", "params": {"n_estimators": 30}}, True),
        ({"type": "xgboost.XGBClassifier", "params": {"n_estimators": 5}}, True),
        ({"type": "svm", "calibrate": "sigmoid", "search": {"C": [1, 5]}, "params": {"kernel": "linear"}}, True),
        ({"type": "gradient_boosting", "params": {"max_iter": 5}}, False),
        (
            {
                "type": "sklearn.ensemble.VotingClassifier",
                "params": {"estimators": ["naive_bayes", "decision_tree"], "voting": "soft"},
            },
            False,
        ),
    ],
)
def test_text_beside_other_columns_and_weights_stays_sparse_where_it_can(predictions, model, is_sparse):
    table = reviews().assign(w=np.arange(300) % 3 + 1)
    got = predictions(table, dataset={"text": "review", "weight": "w"}, models={"m": model}, split=HOLDOUT)
    work = got.trainer.work
    assert sparse.issparse(TrainingSet(work, work.models["m"], work.rows).matrix) is is_sparse
    assert auc(got) > 0.85


@pytest.mark.parametrize(
    "table",
    [
        reviews(filler=1),
        reviews(("糟糕", "优秀"), glue="", words=[chr(0x4E00 + at) for at in range(300)]),
    ],
)
def test_short_texts_and_texts_without_spaces_count_when_named(predictions, table):
    assert (
        auc(predictions(table, dataset={"features": ["review"]}, models={"m": "logistic_regression"}, split=HOLDOUT))
        > 0.9
    )


def test_a_vectoriser_of_ones_own_takes_the_texts(predictions):
    step = {"type": "sklearn.feature_extraction.text.CountVectorizer", "params": {"ngram_range": [1, 2]}}
    model = {"type": "sklearn.naive_bayes.MultinomialNB", "steps": [step]}
    assert auc(predictions(reviews(), dataset={"features": ["review"]}, models={"m": model}, split=HOLDOUT)) > 0.9


def test_a_text_without_words_is_dropped(predictions):
    table = reviews().assign(review=np.resize(["!!", "..."], 300))
    got = predictions(table, dataset={"text": "review"}, models={"m": "logistic_regression"}, split=HOLDOUT)
    assert np.isfinite(got.models["m"].output.score).all()


def test_no_word_enters_the_report():
    keys = {"models": ["logistic_regression", "lda"], "sections": list(sections()), "split": HOLDOUT}
    report = evalreport.run({"dataset": {"target": "y", "text": ["review"]}, **keys}, reviews(), jobs=1)
    everything = report.html(static=True) + report.results.to_json().decode()
    assert report.results.importance["logistic_regression"].columns[0].column == "review"
    assert not any(word in everything for word in ("zork", "dreadful", "splendid"))


def test_text_is_not_also_excluded():
    with pytest.raises(ConfigError, match="both text and exclude"):
        evalreport.run({"dataset": {"target": "y", "text": "review", "exclude": "review"}, "model": "lda"}, reviews())
