"""A few large images whose class shows only in one mark, at a known place."""

import numpy as np
from PIL import Image, ImageDraw

HEIGHT, WIDTH = 240, 400
RADIUS = 36
N_PER_CLASS = 7


def write_marked_photographs(folder):
    """Write the images, and return the (x, y) centre of each one's mark by its file name."""
    rng = np.random.default_rng(0)
    centres = {}
    for name, sides, colour in (("disc", 40, "red"), ("triangle", 3, "blue")):
        (folder / name).mkdir()
        for number in range(N_PER_CLASS):
            clouds = rng.integers(110, 170, (6, 10), np.uint8)
            image = Image.fromarray(clouds).resize((WIDTH, HEIGHT)).convert("RGB")
            centre = rng.integers(50, (WIDTH - 50, HEIGHT - 50)).tolist()
            ImageDraw.Draw(image).regular_polygon((*centre, RADIUS), sides, fill=colour)
            image.save(folder / name / f"{number}.png")
            centres[f"{name}/{number}.png"] = centre
    return centres
