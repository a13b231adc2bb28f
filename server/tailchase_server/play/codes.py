"""Room codes. On a site, a code ends with the mark of the node that holds the room."""

import re
from random import Random

# No vowels, so no words; and nothing that is read or heard as something else.
CODE_LETTERS = "BCDFGHJKMNPQRTVWXY346789"
CODE_LENGTH = 5


def random_code(rng: Random) -> str:
    return "".join(rng.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def is_code(text: str) -> bool:
    return re.fullmatch(f"[{CODE_LETTERS}]{{{CODE_LENGTH},{2 * CODE_LENGTH}}}", text) is not None


def node_mark(node: int) -> str:
    rest, digit = divmod(node, len(CODE_LETTERS))
    return (node_mark(rest) if rest else "") + CODE_LETTERS[digit]


def node_mark_in(code: str) -> str:
    return code.strip().upper()[CODE_LENGTH:]
