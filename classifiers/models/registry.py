"""The classifiers by name. Listing them imports none of them."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from classifiers.models.presets import Preset
from classifiers.utils.errors import InputError, listing
from classifiers.utils.parameters import Param, declarations

if TYPE_CHECKING:
    from classifiers.models.base import Classifier


@dataclass(frozen=True)
class Form:
    """A form holds a classifier's declarations as data, for a process that cannot import it."""

    parameters: dict[str, Param]
    presets: dict[str, Preset]

    def values(self, preset: str) -> dict[str, Any]:
        """Return every parameter's value under a preset: the preset's, or else the default."""
        defaults = {name: param.default for name, param in self.parameters.items()}
        return defaults | self.preset(preset).parameters

    def preset(self, name: str) -> Preset:
        """Return the preset of this name, or raise InputError if there is none."""
        if name not in self.presets:
            raise InputError(
                f"This classifier has no preset '{name}'. It has {listing(self.presets)}.",
                "parameters",
            )
        return self.presets[name]


@dataclass(frozen=True)
class Entry:
    """An entry says what the window and the command know of a classifier without importing it."""

    title: str
    group: str  # The heading that the window lists it under.
    home: str  # "module:Class"
    about: str  # What it is, in a sentence.
    purpose: str = ""  # What it is for, in at most 38 characters, to stand under its name.
    needs_images: bool = False
    convolutional: bool = False  # Whether it slides filters over pixels, and so takes nothing else.
    regions: tuple[str, ...] = ()  # Those that it uses unless it is given others.

    def estimator(self) -> type["Classifier"]:
        """Import the classifier's class, and return it."""
        module, name = self.home.split(":")
        return getattr(import_module(module), name)

    def form(self) -> Form:
        """Import the classifier's class, and return its parameters and presets."""
        estimator = self.estimator()
        return Form(declarations(estimator), estimator.presets)


MODELS = {
    "fisher": Entry(
        "Fisher",
        "Linear",
        "classifiers.models.linear.fisher:FisherClassifier",
        "Fisher's linear discriminant: the flat boundaries that best separate the classes.",
        purpose="A quick, simple first try",
    ),
    "least-squares": Entry(
        "Least squares",
        "Linear",
        "classifiers.models.linear.least_squares:LeastSquaresClassifier",
        "Linear regression on the classes, with a ridge.",
        purpose="The simplest baseline to beat",
    ),
    "svm": Entry(
        "SVM",
        "Kernel",
        "classifiers.models.kernel.svm:SVMClassifier",
        "Support vector machine: the widest margin, straight or bent by a kernel.",
        purpose="Accurate on small and medium data",
    ),
    "naive-bayes": Entry(
        "Naive Bayes",
        "Probabilistic",
        "classifiers.models.bayes.naive_bayes:NaiveBayesClassifier",
        "Bayes' rule, taking each feature to be independent within a class.",
        purpose="Very quick; good for word counts",
    ),
    "elm": Entry(
        "ELM",
        "Extreme learning machines",
        "classifiers.models.elm.elm:ELMClassifier",
        "Extreme learning machine: one layer of random units, solved in closed form.",
        purpose="Curved boundaries, trained quickly",
    ),
    "ml-elm": Entry(
        "ML-ELM",
        "Extreme learning machines",
        "classifiers.models.elm.ml_elm:MLELMClassifier",
        "Multi-layer ELM: each layer is learned as an auto-encoder, in closed form.",
        purpose="A deep network that trains quickly",
    ),
    "re-ml-elm": Entry(
        "RE-ML-ELM",
        "Extreme learning machines",
        "classifiers.models.elm.re_ml_elm:REMLELMClassifier",
        "Region-enhanced ML-ELM: it is shown the regions of each image a second time.",
        purpose="Images where one region matters most",
        needs_images=True,
        regions=("centre",),
    ),
    "h-elm": Entry(
        "H-ELM",
        "Extreme learning machines",
        "classifiers.models.elm.h_elm:HELMClassifier",
        "Hierarchical ELM: sparse auto-encoder layers under a random one.",
        purpose="A sparse alternative to ML-ELM",
    ),
    "mlp": Entry(
        "MLP",
        "Neural networks",
        "classifiers.models.neural.mlp:MLPClassifier",
        "Multi-layer perceptron, trained by back-propagation.",
        purpose="An all-rounder for larger data",
    ),
    "dbn": Entry(
        "DBN",
        "Neural networks",
        "classifiers.models.neural.dbn:DBNClassifier",
        "Deep belief network: Boltzmann machines, fine-tuned with the labels.",
        purpose="The classic deep network, to compare",
    ),
    "cnn": Entry(
        "CNN",
        "Neural networks",
        "classifiers.models.neural.cnn:CNNClassifier",
        "Convolutional neural network, trained by back-propagation.",
        purpose="Images, when you have many",
        needs_images=True,
        convolutional=True,
    ),
    "elm-lrf": Entry(
        "ELM-LRF",
        "Extreme learning machines",
        "classifiers.models.elm.elm_lrf:ELMLRFClassifier",
        "ELM with local receptive fields: random filters, solved in closed form.",
        purpose="Images, with random filters",
        needs_images=True,
        convolutional=True,
    ),
    "conv-elm": Entry(
        "Conv. ELM",
        "Extreme learning machines",
        "classifiers.models.elm.conv_elm:ConvELMClassifier",
        "Convolutional ELM: learned filters and PCA under an ELM, in closed form.",
        purpose="Images: accurate and quick to train",
        needs_images=True,
        convolutional=True,
    ),
}


def find_model(name: str) -> Entry:
    """Return the entry of a classifier, or raise InputError if there is none of that name."""
    if name not in MODELS:
        raise InputError(
            f"There is no classifier '{name}'. There are {listing(MODELS, 20)}.", "parameters"
        )
    return MODELS[name]
