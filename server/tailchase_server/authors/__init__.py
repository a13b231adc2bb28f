"""The arena's commands for bot authors: `new` and `serve`."""
