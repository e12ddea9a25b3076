"""For each classifier, the peers that do its job, given the sizes that ours chose."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.measuring import Entrant
from benchmarks.peers import Hpelm, Library, LibraryDBN, PlainLeNet, PlainLRF, PlainPaper
from benchmarks.plain import PlainHELM
from classifiers import Dataset


def _library(title: str, home: str, **parameters: Any) -> Entrant:
    return Entrant(title, partial(Library, home, **parameters))


def rivals(name: str, chosen: dict[str, Any], data: Dataset) -> list[Entrant]:
    shape = data.image_shape
    hidden = chosen.get("hidden")
    small_plain = partial(PlainHELM, (20, 50))
    match name:
        case "fisher":
            home = "sklearn.discriminant_analysis:LinearDiscriminantAnalysis"
            tall = len(data.X) > data.X.shape[1]  # Only then is the covariance the quicker way.
            return [_library("LDA", home), *[_library("LDA, lsqr", home, solver="lsqr")] * tall]
        case "least-squares":
            return [_library("RidgeClassifierCV", "sklearn.linear_model:RidgeClassifierCV")]
        case "naive-bayes":
            return [_library("GaussianNB", "sklearn.naive_bayes:GaussianNB")]
        case "svm":
            plain = [_library("SVC", "sklearn.svm:SVC", C=chosen["C"])]
            faster = _library("intelex SVC", "sklearnex.svm:SVC", C=chosen["C"])
            return [faster, *plain] if data.X.size < 10**7 else [faster]
        case "elm":
            return [Entrant("hpelm", partial(Hpelm, hidden), partial(Hpelm, 50))]
        case "ml-elm" | "re-ml-elm":
            region = _centre(shape) if name == "re-ml-elm" else ()
            make = partial(PlainPaper, region, widths=hidden, ridge=max(chosen["ridge"], 1e-9))
            return [Entrant("plain recipe", make, small_plain)]
        case "h-elm":
            return [Entrant("plain recipe", partial(PlainHELM, hidden), small_plain)]
        case "elm-lrf":
            return [
                Entrant("plain recipe", partial(PlainLRF, shape=shape, stride=chosen["stride"]))
            ]
        case "cnn" | "conv-elm":
            return [Entrant("plain LeNet", partial(PlainLeNet, shape=shape))]
    # The same layers and batches, for at most as many epochs.
    alike = {"hidden_layer_sizes": hidden, "max_iter": chosen["epochs"]}
    alike["batch_size"] = chosen["batch"]
    home = "sklearn.neural_network:MLPClassifier"
    small = partial(Library, home, hidden_layer_sizes=8, max_iter=1)
    if name == "mlp":
        return [Entrant("MLPClassifier", partial(Library, home, **alike), small)]
    make = partial(LibraryDBN, passes=chosen["pretraining"], **alike)
    return [Entrant("BernoulliRBM, MLPClassifier", make, small)]


def _centre(shape: tuple[int, ...]) -> np.ndarray:
    middle = tuple(slice(side // 4, side - side // 4) for side in shape[:2])
    return np.arange(np.prod(shape)).reshape(shape)[middle].ravel()
