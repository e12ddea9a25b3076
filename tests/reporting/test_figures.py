import io
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from sklearn.calibration import calibration_curve

from classifiers import Dataset, InputError, Job, run, save_figure
from classifiers.reporting.figures.catalogue import build, figure_bytes
from classifiers.reporting.figures.confusion import _cell_text
from classifiers.reporting.figures.style import Colours, styled

AWKWARD = ("$5 to $\\frac", "_hidden", "<b>&", "Жизнь", "a very long name " * 4)


COMMON = ("confusion", "confusion-percent", "roc", "reconstruction")


def result_with(names, model="re-ml-elm", shape=(4, 4, 3), **options):
    rng = np.random.default_rng(0)
    y_true = np.arange(len(names)).repeat(10)
    X = 0.4 * rng.random((len(names), 48))[y_true] + rng.random((len(y_true), 48))
    data = Dataset(X, np.array(names)[y_true], shape)
    return run(Job("x", model, preset="fast", **options), data)


def assert_whole(png):
    pixels = np.array(Image.open(io.BytesIO(png)).convert("L"))
    assert pixels.min() < 60
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all()


@pytest.fixture(scope="module", params=[("no", "yes"), AWKWARD, [f"s{n}" for n in range(40)]])
def result(request):
    return result_with(request.param)


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMON)
def test_nothing_is_cut_off_or_overlaps(result, name):
    assert_whole(figure_bytes(result, name, "png"))
    with styled(Colours()):
        figure = build(result, name)
        FigureCanvasAgg(figure).draw()
        for labels in (figure.axes[0].get_xticklabels(), figure.axes[0].get_yticklabels()):
            boxes = [label.get_window_extent() for label in labels]
            assert not any(a.overlaps(b) for a, b in pairwise(boxes))
            assert min(label.get_fontsize() for label in labels) >= 8


@pytest.mark.slow
@pytest.mark.parametrize("names", [("no", "yes"), AWKWARD, [f"s{n}" for n in range(45)]], ids=len)
@pytest.mark.parametrize(
    ("model", "options", "expected"),
    [
        ("fisher", {}, ["weights", "projection"]),
        ("naive-bayes", {"shape": None}, ["weights"]),
        ("cnn", {"regions": "centre"}, ["weights", "training"]),
        ("dbn", {"regions": "centre"}, ["reconstruction", "weights", "training"]),
        ("svm", {"pca": 5}, ["reconstruction", "variance"]),
    ],
)
def test_what_a_model_learned_is_drawn_whole(names, model, options, expected):
    result = result_with(names, model, **options)
    assert result.figures[5:] == expected
    for name in expected:
        assert_whole(figure_bytes(result, name, "png"))


def test_names_stay_whole_and_literal():
    result = result_with(AWKWARD)
    with styled(Colours()):
        ticks = build(result, "confusion").axes[0].get_yticklabels()
        legend = build(result, "roc").axes[0].get_legend().get_texts()
    assert {tick.get_text() for tick in ticks} == set(AWKWARD)
    assert all(any(text.get_text().startswith(n) for text in legend) for n in AWKWARD)
    assert not any(text.get_parse_math() for text in [*ticks, *legend])


def test_figures_show_the_results_numbers(clutter_result):
    counts = clutter_result.confusion
    with styled(Colours()):
        axes = {name: build(clutter_result, name).axes[0] for name in COMMON}
    assert np.array_equal(axes["confusion"].images[0].get_array(), counts)
    shares = axes["confusion-percent"].images[0].get_array()
    np.testing.assert_allclose(shares, 100 * counts / counts.sum(1, keepdims=True))
    assert np.trapezoid(*axes["roc"].lines[3].get_data()[::-1]) == pytest.approx(
        clutter_result.metrics.auc[3]
    )
    assert len(axes["reconstruction"].images) == 24
    region = axes["reconstruction"].patches[0]
    assert (region.get_xy(), region.get_width(), region.get_height()) == ((8, 8), 8, 8)


def test_rounding_never_hides_a_mistake():
    assert [_cell_text(v, 0) for v in (0, 0.2, 99.8, 100)] == ["0", "<1", ">99", "100"]


def test_files(clutter_result, tmp_path):
    for kind in ("PNG", "svg", "pdf"):
        save_figure(clutter_result, "roc", tmp_path / f"roc.{kind}")
    assert Image.open(tmp_path / "roc.PNG").format == "PNG"
    assert ElementTree.parse(tmp_path / "roc.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "roc.pdf").read_bytes().startswith(b"%PDF")
    (tmp_path / "taken.png").mkdir()
    for name, message in (
        ("a.gif", "End the name"),
        ("no/a.png", "Cannot"),
        ("taken.png", "Cannot"),
    ):
        with pytest.raises(InputError, match=message):
            save_figure(clutter_result, "roc", tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 4
    plain = replace(clutter_result, reconstruction=None)
    assert "reconstruction" not in plain.figures
    with pytest.raises(InputError, match="no figure 'reconstruction'"):
        save_figure(plain, "reconstruction", tmp_path / "a.png")


def test_the_calibration_error_weights_each_bin_by_its_samples():
    result = run(Job("example:breast-cancer", "fisher"))
    is_positive = result.y_true == result.positive_class
    probabilities = result.probabilities[:, result.positive_class]
    observed, predicted = calibration_curve(is_positive, probabilities, n_bins=10)
    bin_counts, _ = np.histogram(probabilities, bins=10, range=(0, 1))
    error = np.abs(observed - predicted) @ bin_counts[bin_counts > 0] / len(probabilities)
    with styled(Colours()):
        title = build(result, "calibration").axes[0].get_title()
    assert title.endswith(f"calibration error {100 * error:.1f} points")
