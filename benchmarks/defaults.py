"""Each default that takes tables beside its scikit-learn counterpart, on small sets.

    python -m benchmarks.defaults ORL_FOLDER YALE_32x32.mat

Five stratified folds, seed 0. Ours get raw values; the counterparts get a `StandardScaler`. The
last two sets are synthetic, and no default was tuned on them.
"""

import sys
import warnings

import numpy as np
from scipy.io import loadmat
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from classifiers import load
from classifiers.models.registry import MODELS

GROUPS = [
    (LinearDiscriminantAnalysis(), ["fisher"]),
    (RidgeClassifier(), ["least-squares"]),
    (SVC(), ["svm"]),
    (GaussianNB(), ["naive-bayes"]),
    (MLPClassifier(random_state=0), ["elm", "ml-elm", "h-elm", "mlp", "dbn"]),
]


def main(orl: str, yale: str) -> None:
    warnings.simplefilter("ignore")
    names = ("iris", "wine", "breast_cancer", "digits")
    sets = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in names}
    faces = load(orl)
    mat = loadmat(yale)
    sets["ORL 56×46"] = faces.X.reshape(-1, 56, 2, 46, 2).mean((2, 4)).reshape(400, -1), faces.y
    sets["Yale"] = mat["fea"].astype(float), mat["gnd"].ravel()
    sets["shells"] = datasets.make_gaussian_quantiles(n_samples=400, n_features=5, random_state=7)
    sets["clusters"] = datasets.make_classification(400, 30, n_informative=6, random_state=7)
    titles = list(sets)
    print(f"| | {' | '.join([*titles[:6], 'Mean', *titles[6:]])} |\n" + "|---" * 10 + "|")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for peer, ours in GROUPS:
        rows = {f"**{MODELS[name].title}**": MODELS[name].estimator()() for name in ours}
        rows[f"`{type(peer).__name__}`"] = make_pipeline(StandardScaler(), peer)
        for title, model in rows.items():
            scores = [100 * cross_val_score(model, *xy, cv=folds).mean() for xy in sets.values()]
            cells = (f"{score:.1f}" for score in (*scores[:6], np.mean(scores[:6]), *scores[6:]))
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
