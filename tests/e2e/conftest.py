import sys

# Windows has no pseudo-terminals of this kind.
collect_ignore_glob = ["*.py"] if sys.platform == "win32" else []
