"""How an exported figure should look. It imports no library, so the window can use it."""

from dataclasses import dataclass

from classifiers.utils.errors import InputError

FORMATS = ("png", "svg", "pdf")
FONT = 9.0  # The default size in points. The figures' own sizes are made for it.
CM_PER_INCH = 2.54
_FEWEST_CENTIMETRES = 2
_MOST_PIXELS = 20_000


@dataclass(frozen=True)
class Look:
    """A look gives the size, resolution and font size of a saved figure.

    Parameters
    ----------
    centimetres : (float, float), optional
        The width and height: at least 2 cm, and at most 20,000 pixels. By default, a figure is as
        large as its text needs.
    dpi : int, default=200
        The resolution in dots per inch, from 30 to 1200.
    font : float, default=9.0
        The font size in points, from 4 to 48.

    Attributes
    ----------
    centimetres, dpi, font
        As given.

    Examples
    --------
    >>> from classifiers import Job, Look, run, save_figure
    >>> result = run(Job("example:iris", "fisher"))
    >>> save_figure(result, "confusion", "confusion.png", Look((12, 9), dpi=300, font=8))
    """

    centimetres: tuple[float, float] | None = None
    dpi: int = 200
    font: float = FONT

    def __post_init__(self) -> None:
        if self.centimetres:
            most_pixels = max(self.centimetres) / CM_PER_INCH * self.dpi
            if not (min(self.centimetres) >= _FEWEST_CENTIMETRES and most_pixels <= _MOST_PIXELS):
                raise InputError(
                    f"Give a figure at least {_FEWEST_CENTIMETRES} cm and at most "
                    f"{_MOST_PIXELS:,} pixels each way.",
                    "results",
                )
        if not (30 <= self.dpi <= 1200 and 4 <= self.font <= 48):
            raise InputError("Give 30 to 1200 dpi, and a font of 4 to 48 points.", "results")
