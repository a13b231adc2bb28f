"""What the client knows and works out, with no socket, file or widget."""
