"""`tailchase-arena connect`: playing a bot on a server from its author's machine."""
