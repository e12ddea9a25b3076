"""New images are brought to the scale of the training images."""

import numpy as np
import pytest

from classifiers.data.pixels import image_format, on_training_scale

LEVELS = np.arange(256, dtype=np.uint8).reshape(16, 16)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_every_grey_level_comes_back_from_the_scale_of_0_to_1(dtype):
    X, _ = on_training_scale((LEVELS / 255).astype(dtype), image_format(LEVELS, (4, 4)))
    np.testing.assert_array_equal(X, LEVELS, strict=True)
