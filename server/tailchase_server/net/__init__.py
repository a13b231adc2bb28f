"""Sockets: admission, HTTP routes, the greeting, and handing requests to the lobby."""
