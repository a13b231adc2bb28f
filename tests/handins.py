"""Folders of handed-in bots."""

GOOD = """
def move(board, me):
    return next(iter(board.safe_moves(me)), "up")
"""


def hand_in(folder, files):
    """Write text or bytes by relative path. A path that ends in / is an empty folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
