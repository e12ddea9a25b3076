"""What a run on pretrained features can show: its evidence, and the scatter of its features."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from classifiers import InputError, Job, Split, classify_sketch, fit, occlusion, save_figure
from classifiers.reporting.figures.catalogue import build
from classifiers.reporting.figures.style import Colours, styled
from tests.inspection.marked_photographs import HEIGHT, RADIUS, WIDTH, write_marked_photographs


@pytest.fixture(scope="module")
def photographs(tmp_path_factory, real_weights):
    folder = tmp_path_factory.mktemp("marked")
    return folder, write_marked_photographs(folder)


@pytest.fixture(scope="module")
def fitted(photographs):
    return fit(Job(photographs[0], "fisher"))


def assert_peaks_on_marks(evidence, centres):
    for file, falls in zip(evidence.files, evidence.maps, strict=True):
        row, column = np.unravel_index(falls.argmax(), falls.shape)
        peak = np.array([(column + 0.5) * WIDTH, (row + 0.5) * HEIGHT]) / 16
        # A mark's edge tells its shape, so the peak may be in a cell that the edge crosses.
        assert np.hypot(*(peak - centres[file])) < RADIUS + WIDTH / 32, file


def test_evidence_peaks_on_the_mark_and_lies_over_the_original(photographs, fitted):
    folder, centres = photographs
    evidence = occlusion(fitted)
    assert evidence.y_true.tolist() == evidence.predicted.tolist() == [0, 1, 0, 1]
    assert_peaks_on_marks(evidence, centres)
    for file, image in zip(evidence.files, evidence.images, strict=True):
        assert np.array_equal(image, Image.open(folder / file))
    with styled(Colours()):
        figure = build(evidence, "occlusion")
    assert [axes.get_title() for axes in figure.axes[:2]] == ["disc", "triangle"]
    assert [shown.get_extent() for shown in figure.axes[0].images] == [[0, WIDTH, HEIGHT, 0]] * 2


def test_evidence_passes_through_a_region_pca_and_a_kernel(photographs):
    folder, centres = photographs
    job = Job(folder, "svm", regions="rect:20,0,40,30@2", pca=4)
    evidence = occlusion(fit(job, brief=True), ["disc"])
    assert set(evidence.y_true) == {0}
    assert_peaks_on_marks(evidence, centres)


def test_a_mistake_shows_the_evidence_for_the_predicted_class(fitted):
    right = occlusion(fitted, sample=0)
    wrong = occlusion(fitted.at_threshold("disc", 1.0), sample=0)
    assert (wrong.y_true[0], wrong.predicted[0]) == (0, 1)
    np.testing.assert_allclose(wrong.maps, -right.maps, atol=1e-3 * right.maps.max())
    with styled(Colours()):
        bare, heated, _ = build(wrong, "occlusion").axes
    assert bare.get_title() == f"{wrong.files[0]}\nTrue class: disc"
    assert heated.get_title().startswith("Wrongly") and "for triangle" in heated.get_title()


def test_evidence_stays_on_a_flower_that_fills_the_image(real_data, real_weights, tmp_path):
    flowers = real_data / "photos/flowers"
    if not flowers.is_dir():
        pytest.skip("REML_DATA has no photos/flowers.")
    for side, count in (("train", 4), ("test", 2)):
        for name in ("daisy", "tulips"):
            (tmp_path / side / name).mkdir(parents=True)
            for file in sorted((flowers / side / name).iterdir())[:count]:
                shutil.copy(file, tmp_path / side / name)
    evidence = occlusion(fit(Job(tmp_path, "fisher"), brief=True), sample=1)
    [falls], [image] = evidence.maps, evidence.images
    is_backdrop = np.asarray(Image.fromarray(image).convert("L").resize((16, 16))) < 10
    assert is_backdrop.mean() > 0.25  # This daisy is on black.
    assert falls[~is_backdrop].mean() > max(falls[is_backdrop].mean(), 0)


def test_the_scatter_is_of_the_training_set_even_in_the_sealed_test(fitted, tmp_path):
    split = Split(sealed=0.3, final=True)
    result = fit(replace(fitted.result.job, split=split), fitted.data).result
    scatter = result.learned.scatter
    assert sorted([*scatter.rows, *result.scores.rows]) == list(range(len(fitted.data.y)))
    assert [result.classes[number] for number in scatter.y_true] == list(
        fitted.data.y[scatter.rows]
    )
    assert "weights" not in result.figures
    save_figure(result, "feature-scatter", tmp_path / "scatter.svg")
    assert "triangle" in (tmp_path / "scatter.svg").read_text()


def test_pixels_are_offered_only_if_they_would_be_reconstructed(fitted):
    for steps, expected in (({}, False), ({"pca": 3}, True)):
        on_features, on_pixels = (
            fit(Job(fitted.result.job.data, "fisher", features=kind, **steps), fitted.data).result
            for kind in ("pretrained", "pixels")
        )
        assert "reconstruction" not in on_features.figures
        assert ("reconstruction" in on_pixels.figures) == expected
        assert on_features.learned.would_reconstruct_pixels == expected


def test_a_sketch_is_refused_by_a_run_on_photographs(fitted):
    with pytest.raises(InputError, match="Train on pixels"):
        classify_sketch(fitted, [np.array([[0, 0], [1, 1]])])
