"""The classifiers with short names."""

from evalreport.protocols.estimator import ModelEntry

# A tree keeps a number for each class in each node, so larger leaves are what makes a forest smaller.
_LARGER_LEAVES = tuple({"min_samples_leaf": rows} for rows in (5, 10, 20, 50, 100))
_FEWER_TREES = tuple({"min_samples_leaf": rows, "n_estimators": 30} for rows in (50, 100, 200, 500, 1000, 2000, 5000))

MODELS = {
    "logistic_regression": ModelEntry(
        "Logistic regression", "sklearn.linear_model.LogisticRegression", {"max_iter": 1000}, effort=0.4, stand_in=2
    ),
    "random_forest": ModelEntry(
        "Random forest", "sklearn.ensemble.RandomForestClassifier", effort=12, lighter=_LARGER_LEAVES
    ),
    "extra_trees": ModelEntry(
        "Extremely randomised trees",
        "sklearn.ensemble.ExtraTreesClassifier",
        effort=8,
        lighter=_LARGER_LEAVES + _FEWER_TREES,
    ),
    "gradient_boosting": ModelEntry(
        "Histogram-based gradient boosting",
        "sklearn.ensemble.HistGradientBoostingClassifier",
        effort=3,
        lighter=({"max_iter": 30, "learning_rate": 0.2},),
        stand_in=1,
    ),
    "decision_tree": ModelEntry("Decision tree", "sklearn.tree.DecisionTreeClassifier", effort=1),
    "svm": ModelEntry("Support vector machine", "sklearn.svm.SVC", effort=15, slow_to_apply=True),
    "knn": ModelEntry("Nearest neighbours", "sklearn.neighbors.KNeighborsClassifier", effort=2, slow_to_apply=True),
    "naive_bayes": ModelEntry(
        "Gaussian naive Bayes", "sklearn.naive_bayes.GaussianNB", safeguards=({"var_smoothing": 1e-3},), effort=0.2
    ),
    "lda": ModelEntry(
        "Linear discriminant analysis",
        "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        effort=0.4,
        stand_in=3,
    ),
    "qda": ModelEntry(
        "Quadratic discriminant analysis",
        "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis",
        safeguards=({"solver": "eigen", "shrinkage": 0.01, "reg_param": 0.0}, {"reg_param": 0.01}),
        effort=0.4,
    ),
    "ridge": ModelEntry("Ridge classifier", "sklearn.linear_model.RidgeClassifier", effort=0.2),
    "mlp": ModelEntry("Neural network", "sklearn.neural_network.MLPClassifier", {"max_iter": 500}, effort=50),
}
