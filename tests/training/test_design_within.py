"""Weights, groups and times reach every part of a composite estimator."""

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline as resampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFE, RFECV, SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evalreport.training.splitting.inner import UNSEEN_ROWS
from evalreport.training.weighting import RESAMPLED

FITS = []  # the first column, and the weights, of each fit


class Spy(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        FITS.append((np.asarray(X)[:, 0], sample_weight))
        return super().fit(X, y, sample_weight)


@pytest.fixture
def visits():
    """Forty subjects of six rows. The first column tells the rows apart, and rises with time."""
    FITS.clear()
    rng = np.random.default_rng(0)
    x, row = rng.normal(size=240), np.arange(240)
    y = np.digitize(x + rng.normal(size=240), [0.3])
    return pd.DataFrame({"a": row / 240, "x": x, "y": y, "w": 1 + row % 5, "subject": row // 6, "day": row})


def run(predictions, visits, estimator, **roles):
    dataset = {"features": ["a", "x"], "group": False, "time": False, **roles}
    model = {"type": estimator, "preprocess": False}
    return predictions(visits, dataset=dataset, model=model, split={"test_size": 0.25}).models["model"].info.warnings


def calibrated(estimator):
    return CalibratedClassifierCV(estimator, ensemble=False)


def stack(estimator):
    return StackingClassifier([("a", estimator)])


WEIGHTED = {
    "vote": VotingClassifier([("a", Spy()), ("b", Spy())], voting="soft"),
    "vote of pipelines": VotingClassifier([("a", make_pipeline(StandardScaler(), Spy())), ("b", Spy())], voting="soft"),
    "stack": StackingClassifier([("a", Spy())], Spy()),
    "one against the rest": OneVsRestClassifier(Spy()),
    "one against one": OneVsOneClassifier(Spy()),
    "calibrated pipeline": calibrated(make_pipeline(SelectKBest(k=2), Spy())),
    "calibrated stack of pipelines": calibrated(stack(make_pipeline(SelectKBest(k=2), Spy()))),
    "selectors": make_pipeline(RFE(Spy(), n_features_to_select=1), SelectFromModel(Spy()), Spy()),
    "search": GridSearchCV(make_pipeline(StandardScaler(), Spy()), {"spy__C": [1, 2]}),
    "boosting": make_pipeline(StandardScaler(), AdaBoostClassifier(Spy(), n_estimators=2)),
}


@pytest.mark.parametrize("name", WEIGHTED)
def test_every_fit_within_gets_the_weights(predictions, visits, name):
    assert RESAMPLED not in run(predictions, visits, WEIGHTED[name], weight="w")
    assert FITS and all(weight is not None and np.ptp(weight) > 0 for _, weight in FITS)


@pytest.mark.parametrize(
    "estimator",
    [
        VotingClassifier([("a", Spy()), ("b", KNeighborsClassifier())], voting="soft"),
        resampling_pipeline(RandomUnderSampler(), Spy()),
        make_pipeline(RFECV(Spy(), min_features_to_select=1), Spy()),
    ],
)
def test_rows_are_drawn_by_weight_where_one_part_takes_none(predictions, visits, estimator):
    assert RESAMPLED in run(predictions, visits, estimator, weight="w")
    rows = np.rint(FITS[0][0] * 240).astype(int)
    assert visits.w[rows].mean() == pytest.approx((visits.w**2).mean() / visits.w.mean(), abs=0.25)


def test_copies_of_a_row_stay_on_one_side_of_the_calibrations_folds(predictions, visits):
    run(
        predictions,
        visits,
        calibrated(VotingClassifier([("a", Spy()), ("b", KNeighborsClassifier())], voting="soft")),
        weight="w",
    )
    copies = [pd.Series(rows).value_counts() for rows, _ in FITS]
    whole = max(copies, key=len)
    assert whole.max() > 1 and all((part == whole[part.index]).all() for part in copies)


SPLITTING = {
    "calibration": calibrated(Spy()),
    "stack": stack(Spy()),
    "calibrated stack": calibrated(stack(Spy())),
    "stack of calibrated": stack(calibrated(Spy())),
    "search": GridSearchCV(Spy(), {"C": [1, 2]}),
    "search by groups": GridSearchCV(Spy(), {"C": [1, 2]}, cv=GroupKFold(3)),
    "threshold": TunedThresholdClassifierCV(Spy()),
    "one against the rest": OneVsRestClassifier(calibrated(Spy())),
}


@pytest.mark.parametrize("name", SPLITTING)
def test_inner_folds_hold_whole_groups(predictions, visits, name):
    assert not run(predictions, visits, SPLITTING[name], group="subject")
    subjects = [np.bincount(np.rint(rows * 240).astype(int) // 6) for rows, _ in FITS]
    assert len(subjects) > 3 and all(set(counts) <= {0, 6} for counts in subjects)


def test_an_inner_search_trains_on_the_past(predictions, visits):
    run(predictions, visits, SPLITTING["search"], time="day")
    assert len({len(rows) for rows, _ in FITS}) == 6
    assert all(np.allclose(np.sort(rows) * 240, np.arange(len(rows))) for rows, _ in FITS)


def test_calibration_holds_out_blocks_of_time(predictions, visits):
    run(predictions, visits, SPLITTING["calibration"], time="day")
    held_out = [np.setdiff1d(np.arange(180), np.rint(rows * 240)) for rows, _ in FITS if len(rows) < 180]
    assert [(len(block), np.ptp(block)) for block in held_out] == [(36, 35)] * 5


def test_folds_after_a_sampler_say_that_they_cannot_keep_groups(predictions, visits):
    assert UNSEEN_ROWS in run(
        predictions, visits, resampling_pipeline(RandomUnderSampler(), stack(Spy())), group="subject"
    )
