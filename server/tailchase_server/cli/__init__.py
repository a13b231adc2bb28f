"""The commands. This is the only place where the server's parts are put together."""
