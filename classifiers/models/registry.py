"""The classifiers by name. Listing them imports none of them."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from classifiers.utils.errors import InputError, listing
from classifiers.utils.parameters import Param, declarations

if TYPE_CHECKING:
    from classifiers.models.base import Classifier


@dataclass(frozen=True)
class Preset:
    summary: str
    parameters: dict[str, Any]
    regions: tuple[str, ...] | None = None  # Replaces the classifier's default regions.


@dataclass(frozen=True)
class Form:
    """A classifier's declarations as plain data, for a process that cannot import it."""

    parameters: dict[str, Param]
    presets: dict[str, Preset]

    def values(self, preset: str) -> dict[str, Any]:
        defaults = {name: param.default for name, param in self.parameters.items()}
        return defaults | self.preset(preset).parameters

    def preset(self, name: str) -> Preset:
        if name not in self.presets:
            raise InputError(
                f"This classifier has no preset '{name}'. It has {listing(self.presets)}.",
                "parameters",
            )
        return self.presets[name]


@dataclass(frozen=True)
class Entry:
    title: str
    group: str
    home: str  # "module:Class"
    about: str
    needs_images: bool = False
    regions: tuple[str, ...] = ()  # Those that it uses unless told otherwise.
    seconds: tuple[float, float] = (1, 10)  # About, on 1,258 small digits and on MNIST.

    def estimator(self) -> type["Classifier"]:
        module, name = self.home.split(":")
        return getattr(import_module(module), name)

    def form(self) -> Form:
        return Form(declarations(self.estimator()), self.estimator().presets)


MODELS = {
    "fisher": Entry(
        "Fisher",
        "Linear",
        "classifiers.models.linear.fisher:FisherClassifier",
        "Fisher's linear discriminant: the flat boundaries that best part the class means.",
        seconds=(0.05, 0.7),
    ),
    "least-squares": Entry(
        "Least squares",
        "Linear",
        "classifiers.models.linear.least_squares:LeastSquaresClassifier",
        "Linear regression on the classes, with a ridge.",
        seconds=(0.04, 0.68),
    ),
    "svm": Entry(
        "SVM",
        "Linear",
        "classifiers.models.kernel.svm:SVMClassifier",
        "Support vector machine: the widest margin, straight or bent by a kernel.",
        seconds=(0.3, 9),
    ),
    "naive-bayes": Entry(
        "Naive Bayes",
        "Probabilistic",
        "classifiers.models.bayes.naive_bayes:NaiveBayesClassifier",
        "Bayes' rule, taking each value to be independent within a class.",
        seconds=(0.02, 0.1),
    ),
    "elm": Entry(
        "ELM",
        "Shallow",
        "classifiers.models.elm.elm:ELMClassifier",
        "Extreme learning machine: one layer of random units, solved in closed form.",
        seconds=(0.4, 3),
    ),
    "ml-elm": Entry(
        "ML-ELM",
        "Deep",
        "classifiers.models.elm.ml_elm:MLELMClassifier",
        "Multi-layer ELM: each layer is learned as an auto-encoder, in closed form.",
        seconds=(0.6, 9),
    ),
    "re-ml-elm": Entry(
        "RE-ML-ELM",
        "Deep",
        "classifiers.models.elm.re_ml_elm:REMLELMClassifier",
        "Region-enhanced ML-ELM: it is shown the regions of each image a second time.",
        seconds=(0.7, 10),
        needs_images=True,
        regions=("centre",),
    ),
    "h-elm": Entry(
        "H-ELM",
        "Deep",
        "classifiers.models.elm.h_elm:HELMClassifier",
        "Hierarchical ELM: sparse auto-encoder layers under a random one.",
        seconds=(0.5, 6),
    ),
    "mlp": Entry(
        "MLP",
        "Deep",
        "classifiers.models.neural.mlp:MLPClassifier",
        "Multi-layer perceptron, trained by back-propagation.",
        seconds=(1.5, 4),
    ),
    "dbn": Entry(
        "DBN",
        "Deep",
        "classifiers.models.neural.dbn:DBNClassifier",
        "Deep belief network: Boltzmann machines, fine-tuned with the labels.",
        seconds=(5, 36),
    ),
    "cnn": Entry(
        "CNN",
        "Convolutional",
        "classifiers.models.neural.cnn:CNNClassifier",
        "Convolutional neural network, trained by back-propagation.",
        seconds=(3, 8),
        needs_images=True,
    ),
    "elm-lrf": Entry(
        "ELM-LRF",
        "Convolutional",
        "classifiers.models.elm.elm_lrf:ELMLRFClassifier",
        "ELM with local receptive fields: random filters, solved in closed form.",
        seconds=(0.8, 6),
        needs_images=True,
    ),
    "conv-elm": Entry(
        "Conv. ELM",
        "Convolutional",
        "classifiers.models.elm.conv_elm:ConvELMClassifier",
        "Convolutional ELM: learned filters and PCA under an ELM, in closed form.",
        seconds=(0.7, 3.5),
        needs_images=True,
    ),
}


def find_model(name: str) -> Entry:
    if name not in MODELS:
        raise InputError(
            f"There is no classifier '{name}'. There are {listing(MODELS, 20)}.", "parameters"
        )
    return MODELS[name]
