"""Films the real client for the README: `python -m docs.make_picture`.

Needs the `dev` extra and the DejaVu Sans Mono font.
"""

import os
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tests.terminal import CTRL_C, Terminal

CELL_WIDTH, CELL_HEIGHT = 9, 18
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 15) for weight in ("", "-Bold")]
FRAME_SECONDS = 0.1
DUEL = "watch", "hunter", "classic", "--seed", "4", "--speed", "10", "--explain"
FILL = "watch", "filler", "--seed", "1", "--speed", "250", "--explain"
# A command, the words that show it is under way, seconds to let pass, keys, and frames to take.
SHOTS = (
    ((), "Play against", 2, "", 18),
    (DUEL, "took", 6.5, "", 40),
    (FILL, "took", 14, "----", 40),
)
# The halves of a character that each block fills.
BLOCKS = {"█": (0, 2), "▀": (0, 1), "▄": (1, 2)}
BRAILLE = range(0x2800, 0x2900)
BRAILLE_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


def colours(character):
    ink = "#dadada" if character.fg == "default" else f"#{character.fg}"
    paper = "#121212" if character.bg == "default" else f"#{character.bg}"
    return (paper, ink) if character.reverse else (ink, paper)


def draw_character(draw, x, y, character):
    text, (ink, paper) = character.data, colours(character)
    draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), paper)
    if text in BLOCKS:
        top, bottom = (half * CELL_HEIGHT // 2 for half in BLOCKS[text])
        draw.rectangle((x, y + top, x + CELL_WIDTH - 1, y + bottom - 1), ink)
    elif text and ord(text[0]) in BRAILLE:
        for row, bits in enumerate(BRAILLE_BITS):
            for column, bit in enumerate(bits):
                if ord(text[0]) & bit:
                    left, top = x + 1 + column * 4.5, y + 1 + row * 4.5
                    draw.rectangle((left, top, left + 2, top + 2), ink)
    elif text.strip():
        draw.text((x, y), text, ink, FONTS[character.bold and text.isascii()])


def picture(rows):
    image = Image.new("RGB", (len(rows[0]) * CELL_WIDTH, len(rows) * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for y, row in enumerate(rows):
        for x, character in enumerate(row):
            draw_character(draw, x * CELL_WIDTH, y * CELL_HEIGHT, character)
    return image.quantize(48, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


def let_pass(terminal, seconds):
    """Ends in a lull, so that no frame is caught half drawn."""
    end = time.monotonic() + seconds
    while terminal.read(0.005) or time.monotonic() < end:
        pass


def film(arguments, words, lead_in, keys, frames):
    with Terminal(*arguments) as terminal:
        terminal.expect(words, patience=300)
        let_pass(terminal, lead_in)
        terminal.press(keys)
        let_pass(terminal, 0.5)
        for _ in range(frames):
            let_pass(terminal, FRAME_SECONDS)
            screen = terminal.screen
            yield [
                [screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines)
            ]
        terminal.press(CTRL_C)
        terminal.wait()


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["TAILCHASE_HOME"] = home
        screens = [rows for shot in SHOTS for rows in film(*shot)]
    first, *rest = map(picture, screens)
    path = Path(__file__).with_name("tailchase.gif")
    first.save(path, save_all=True, append_images=rest, duration=1000 * FRAME_SECONDS, loop=0)
    print(f"{path}: {path.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
