"""How an exported figure should look. It imports no library, so the window can use it."""

from dataclasses import dataclass

from classifiers.utils.errors import InputError

FORMATS = ("png", "svg", "pdf")
FONT = 9.0
_MOST_PIXELS = 20_000


@dataclass(frozen=True)
class Look:
    """Without a size in centimetres, a figure is as large as its text needs."""

    centimetres: tuple[float, float] | None = None  # Width and height.
    dpi: int = 200
    font: float = FONT  # Points.

    def __post_init__(self) -> None:
        sides = self.centimetres or (10,)
        if not (min(sides) >= 2 and max(sides) / 2.54 * self.dpi <= _MOST_PIXELS):
            raise InputError(
                f"Give a figure at least 2 cm and at most {_MOST_PIXELS:,} pixels each way.",
                "results",
            )
        if not (30 <= self.dpi <= 1200 and 4 <= self.font <= 48):
            raise InputError("Give 30 to 1200 dpi, and a font of 4 to 48 points.", "results")
