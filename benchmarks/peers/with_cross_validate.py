"""The plainest script that cross-validates the same three models on every core. It draws and writes nothing."""

import sys

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

features = pd.read_csv(sys.argv[1])
truth = features.pop("label")
text = list(features.select_dtypes(exclude="number"))
scaled = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), text),
    remainder=make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()),
)
numbered = make_column_transformer((OrdinalEncoder(), text), remainder="passthrough")
for pipeline in (
    make_pipeline(scaled, LogisticRegression(max_iter=1000)),
    make_pipeline(numbered, RandomForestClassifier(random_state=0)),
    make_pipeline(numbered, HistGradientBoostingClassifier(random_state=0)),
):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    print(cross_validate(pipeline, features, truth, cv=folds, scoring="roc_auc", n_jobs=-1)["test_score"].mean())
