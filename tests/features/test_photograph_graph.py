"""The graph shows the network what the toolbox shows it, for every fit, size and colour."""

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

import classifiers as c
from classifiers.features.photograph_graph import patches_to_onnx
from classifiers.utils.onnx_graph import Graph, Value

REGIONS = ["rect:3,5,20,11@2", "rect:0,0,2,2"]  # The second may lie in the padding.


@pytest.mark.parametrize(
    ("fit", "grey"), [("pad", False), ("crop", False), ("stretch", False), ("pad", True)]
)
def test_patches_are_those_that_training_reads(fit, grey, tmp_path):
    china = Image.fromarray(load_sample_image("china.jpg"))
    for number, size in enumerate([(640, 427), (231, 500), (90, 70), (224, 224)]):
        (tmp_path / f"{number % 2}").mkdir(exist_ok=True)
        china.resize(size).save(tmp_path / f"{number % 2}/{number}.bmp")
    data = c.load(tmp_path, size="24x32", fit=fit, grey=grey)
    rows = c.RegionEnhancer(REGIONS, cuts_originals=False).fit_transform(data.rows())
    images = c.PretrainedFeatures().fit(rows).images(rows)
    expected = np.reshape([images.read(patch) for patch in images.patches()], (4, 3, 224, 224, 3))

    x = Value(Graph(), "input", "uint8")
    patches = patches_to_onnx(x, data.schema.image, rows.regions[0])
    model = x.graph.model(x, ("height", "width", 3), patches, None)
    session = onnxruntime.InferenceSession(model.SerializeToString())

    for name, read in zip(data.origins, expected, strict=True):
        photograph = np.asarray(Image.open(tmp_path / name))
        [batch] = session.run(None, {"input": np.stack([255 - photograph, photograph])})
        # Pillow may take its two passes in the other order, and then rounds differently.
        assert np.abs(batch[1] - read).mean(axis=(1, 2, 3)).max() < 0.4
