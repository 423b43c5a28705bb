"""The course's colours, for SVG and Matplotlib alike. Orange is stand and blue is hit."""

ORANGE = "#e8871e"
BLUE = "#2f7fd0"
GREEN = "#1f9e78"
PURPLE = "#9a6bd0"
RED = "#d6455d"
GOLD = "#b89b00"
GREY = "#8a8f98"
WHITE = "#ffffff"
BLACK = "#1c2026"
FELT = "#17594a"

#: In SVG, the colour of the page's text: dark in a light theme and light in a dark one.
INK = "currentColor"

#: By action: stand, hit, double, split, surrender, decline insurance, insure.
ACTIONS = (ORANGE, BLUE, GREEN, PURPLE, GREY, GOLD, RED)

#: For lines that are not actions. Blue and orange come last, because they mean hit and stand.
SERIES = (PURPLE, GREEN, RED, GOLD, GREY, BLUE, ORANGE)


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def tint(colour: str, strength: float) -> str:
    """White at strength 0, the colour itself at 1 and beyond."""
    strength = min(max(strength, 0.0), 1.0)
    return "#" + bytes(round(255 + (c - 255) * strength) for c in _channels(colour)).hex()


def diverging(value: float, limit: float = 1.0, low: str = ORANGE, high: str = BLUE) -> str:
    """`low` at −limit, white at 0 and `high` at +limit.

    The scale is a square root, so that a close call still shows which way it leans.
    """
    return tint(high if value > 0 else low, abs(value / limit) ** 0.5)


def readable_on(colour: str) -> str:
    """Black or white, whichever stands out more against the colour."""
    red, green, blue = ((c / 255) ** 2.2 for c in _channels(colour))
    return BLACK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.21 else WHITE
