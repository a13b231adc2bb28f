"""The child processes in which bots think."""
