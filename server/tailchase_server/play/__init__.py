"""Matches, rooms and the lobby. Nothing here touches a socket."""
