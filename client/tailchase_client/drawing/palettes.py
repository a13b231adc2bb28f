"""Colours. Numbers are xterm's 256, which nearly every terminal has and which are short to send."""

from dataclasses import dataclass, replace


def _xterm(*numbers: int) -> tuple[str, ...]:
    return tuple(f"color({number})" for number in numbers)


@dataclass(frozen=True, eq=False)
class Palette:
    """A theme's colours. It has a colour for any seat, since the lists repeat."""

    name: str
    background: str
    text: str
    muted: str
    faint: str
    accent: str
    good: str
    bad: str
    food: str
    # One for each seat colour: the snake, a darker or paler shade of it, and a mere tint.
    snakes: tuple[str, ...]
    shades: tuple[str, ...]
    tints: tuple[str, ...]
    # Near to far, for distances.
    heat: tuple[str, ...]
    dark: bool = True
    # With 16 colours there are no shades, and the terminal chooses the background.
    basic: bool = False
    colourless: bool = False

    def snake(self, colour: int) -> str:
        return self.snakes[colour % len(self.snakes)]

    def shade(self, colour: int) -> str:
        return self.shades[colour % len(self.shades)]

    def tint(self, colour: int) -> str:
        return self.tints[colour % len(self.tints)]


DARK = Palette(
    "dark",
    background="color(233)",
    text="color(253)",
    muted="color(246)",
    faint="color(238)",
    accent="color(221)",
    good="color(84)",
    bad="color(203)",
    food="color(203)",
    snakes=_xterm(83, 213, 75, 214, 87, 227, 141, 180),
    shades=_xterm(28, 90, 25, 130, 30, 100, 55, 241),
    tints=_xterm(22, 53, 17, 94, 23, 58, 54, 238),
    heat=_xterm(180, 137, 102, 67, 60),
)
LIGHT = Palette(
    "light",
    background="color(231)",
    text="color(235)",
    muted="color(241)",
    faint="color(251)",
    accent="color(130)",
    good="color(28)",
    bad="color(160)",
    food="color(160)",
    snakes=_xterm(28, 127, 26, 166, 30, 94, 56, 239),
    shades=_xterm(114, 218, 111, 216, 116, 186, 183, 249),
    tints=_xterm(151, 225, 153, 223, 152, 187, 189, 252),
    heat=_xterm(131, 137, 102, 67, 110),
    dark=False,
)
# The nearest to Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
# At half scale food has no shape, so it is a violet that is far from those and from a white head.
COLOUR_BLIND = replace(
    DARK,
    name="colour-blind",
    accent="color(227)",
    good="color(117)",
    bad="color(208)",
    food="color(129)",
    snakes=_xterm(117, 214, 175, 36, 227, 32, 166, 144),
    shades=_xterm(31, 130, 89, 23, 100, 18, 52, 241),
    tints=_xterm(24, 94, 53, 23, 58, 17, 52, 238),
)
TERMINAL = Palette(
    "terminal",
    background="default",
    text="default",
    muted="default",
    faint="bright_black",
    accent="yellow",
    good="green",
    bad="red",
    food="bright_red",
    snakes=("green", "magenta", "cyan", "yellow", "bright_blue", "red", "bright_green", "white"),
    shades=("default",),
    tints=("default",),
    heat=("yellow", "cyan", "bright_black"),
    basic=True,
)
COLOURLESS = replace(TERMINAL, colourless=True)

THEMES = {palette.name: palette for palette in (DARK, LIGHT, COLOUR_BLIND, TERMINAL)}
