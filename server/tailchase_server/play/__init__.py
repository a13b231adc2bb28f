"""Running rooms on a clock, and the lobby that holds them. Nothing here touches a socket."""
