"""The look that all plots share."""

import io
from collections.abc import Iterable
from itertools import cycle

from matplotlib import rc_context
from matplotlib.figure import Figure

WIDTH = 8.5  # inches
INK, FAINT = "#333333", "#bbbbbb"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED = "#0072B2", "#D55E00"
_COLORS = {"on": BLUE, "off": RED, "scripted": "#888888", "oracle": "#009E73"}
_OTHERS = ("#CC79A7", "#E69F00", "#56B4E9", "#000000", "#6A3D9A")
_LABEL_LENGTH = 36

# Matplotlib reads these while a figure is made, and while it is saved.
STYLE = rc_context(
    {
        "svg.hashsalt": "report",  # the same run gives the same file
        "text.parse_math": False,
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "legend.frameon": False,
    }
)


def palette(arms: Iterable[str]) -> dict[str, str]:
    others = cycle(_OTHERS)
    return {arm: _COLORS.get(arm) or next(others) for arm in dict.fromkeys(arms)}


def label(name: str) -> str:
    """Shorten a name, and replace control characters, which XML forbids."""
    text = "".join(letter if letter.isprintable() else "?" for letter in name)
    return text if len(text) <= _LABEL_LENGTH else text[: _LABEL_LENGTH - 1] + "…"


def svg(figure: Figure) -> str:
    drawing = io.StringIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()
