"""The peers, each behind `fit` and `predict` on raw values. Labels are 0, 1, 2 and so on."""

from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks.plain import PlainMLELM
from classifiers.models.neural.dbn import MOST_PRETRAINED


class Prepared:
    """What a peer's user does first: pixels go to float32 from 0 to 1, and other columns are
    standardised. A subclass has `_fit` and `_predict` on those values."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        if X.dtype != np.uint8:
            self.mean = X.mean(0)
            self.spread = X.std(0)
        self._fit(self._prepared(X), y)

    def predict(self, X: np.ndarray) -> np.ndarray | None:
        return self._predict(self._prepared(X))

    def _prepared(self, X: np.ndarray) -> np.ndarray:
        if X.dtype == np.uint8:
            return X / np.float32(255)
        return ((X - self.mean) / self.spread).astype(np.float32)


class Hpelm(Prepared):
    """In single precision, and set to be at its fastest.

    Its default batch of 1,000 rows is slower than 5,000. At its default ridge, 15,000 units can
    fail to factor, and it then spends many minutes in an SVD.
    """

    def __init__(self, units: int, seed: int) -> None:
        self.units = units
        self.seed = seed

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import hpelm

        np.random.seed(self.seed)
        targets = np.eye(y.max() + 1, dtype=np.float32)[y]
        sizes = X.shape[1], targets.shape[1]
        self.elm = hpelm.ELM(*sizes, classification="c", precision="single", batch=5000, norm=1.0)
        self.elm.add_neurons(self.units, "sigm")
        self.elm.train(X, targets, "c")

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.elm.predict(X).argmax(1)


class PlainPaper(PlainMLELM):
    """The authors' constants. `region` holds the numbers of the columns that are shown twice."""

    def __init__(
        self, region: Any, seed: int, widths: tuple[int, int] = (700, 15000), ridge: float = 1e-9
    ) -> None:
        constants = (0.9, 1.0, 1e4) if len(region) else (4.0, 6.0, 1e3)
        super().__init__([(widths[0], 0.8, 0.7, 0.1), (widths[1], *constants)], ridge, seed)
        self.region = np.array(region, int)

    def fit(self, X: np.ndarray, y: np.ndarray) -> PlainMLELM:
        return super().fit(np.hstack([X, X[:, self.region]]), y)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return super().predict(np.hstack([X, X[:, self.region]]))


class Library(Prepared):
    """A scikit-learn estimator, named as "module:Class"."""

    def __init__(self, home: str, seed: int, **parameters: Any) -> None:
        module, name = home.split(":")
        self.model = getattr(import_module(module), name)(**parameters)
        if "random_state" in self.model.get_params():
            self.model.set_params(random_state=seed)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.model.fit(X, y)

    def _predict(self, X: np.ndarray) -> np.ndarray | None:
        return self.model.predict(X) if hasattr(self.model, "predict") else None


class LibraryDBN(Prepared):
    """scikit-learn's RBMs, whose weights then start its MLP."""

    def __init__(self, seed: int, passes: int, **parameters: Any) -> None:
        from sklearn.neural_network import MLPClassifier

        self.passes = passes
        self.model = MLPClassifier(activation="logistic", random_state=seed, **parameters)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        from sklearn.neural_network import BernoulliRBM

        first = np.unique(y, return_index=True)[1]
        self.model.set_params(warm_start=True).partial_fit(X[first], y[first], classes=y[first])
        values = X[:: -(-len(X) // MOST_PRETRAINED)].clip(0, 1)
        for depth, units in enumerate(self.model.hidden_layer_sizes):
            rbm = BernoulliRBM(units, n_iter=self.passes, batch_size=128, random_state=0)
            values = rbm.set_params(learning_rate=0.02).fit_transform(values)
            self.model.coefs_[depth][:] = rbm.components_.T
            self.model.intercepts_[depth][:] = rbm.intercept_hidden_
        self.model.fit(X, y)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict(X)


class PlainLeNet(Prepared):
    """The loop of a tutorial: float32, Adam at a constant rate, batches of 64.

    Eight epochs is the fewest after which it reached 99.1 % on MNIST's validation images.
    """

    EPOCHS = 8

    def __init__(self, seed: int, shape: tuple[int, ...] = (28, 28)) -> None:
        import torch
        from torch import nn

        torch.manual_seed(seed)
        self.shape = (*shape, 1)[:3]
        layers = []
        for inputs, maps in pairwise((self.shape[2], 16, 32)):
            layers += [nn.Conv2d(inputs, maps, 5), nn.ReLU(), nn.MaxPool2d(2)]
        width = 32 * (shape[0] // 4 - 3) * (shape[1] // 4 - 3)
        head = nn.Flatten(), nn.Linear(width, 128), nn.ReLU(), nn.Linear(128, 10)
        self.network = nn.Sequential(*layers, *head)
        self.optimiser = torch.optim.Adam(self.network.parameters(), 1e-3)

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        import torch

        images = _images(X, self.shape)
        labels = torch.tensor(y).long()
        for _ in range(self.EPOCHS):
            for index in torch.randperm(len(X)).split(64):
                outputs = self.network(images[index])
                self.optimiser.zero_grad()
                torch.nn.functional.cross_entropy(outputs, labels[index]).backward()
                self.optimiser.step()

    def _predict(self, X: np.ndarray) -> np.ndarray:
        parts = _images(X, self.shape).split(500)
        return np.concatenate([self.network(part).argmax(1).numpy() for part in parts])


class PlainLRF(Prepared):
    """ELM-LRF's 48 random filters and pooling in plain torch, then `RidgeClassifier`."""

    def __init__(self, seed: int, shape: tuple[int, ...], stride: int) -> None:
        import torch
        from sklearn.linear_model import RidgeClassifier

        torch.manual_seed(seed)
        self.shape = (*shape, 1)[:3]
        self.stride = stride
        self.model = RidgeClassifier()
        self.filters = torch.nn.init.orthogonal_(torch.empty(48, self.shape[2], 4, 4))

    def _features(self, X: np.ndarray) -> np.ndarray:
        from torch.nn.functional import avg_pool2d, conv2d

        parts = _images(X, self.shape).split(50)
        squares = (conv2d(part, self.filters).square_() for part in parts)
        pooled = (avg_pool2d(part, 7, self.stride, 3).sqrt_().flatten(1) for part in squares)
        return np.concatenate([part.numpy() for part in pooled])

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        self.model.fit(self._features(X), y)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict(self._features(X))


def _images(X: np.ndarray, shape: tuple[int, ...]) -> Any:
    import torch

    return (torch.from_numpy(X).view(-1, *shape).permute(0, 3, 1, 2).contiguous() - 0.13) / 0.31
