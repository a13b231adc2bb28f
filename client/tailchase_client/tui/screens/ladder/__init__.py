"""The screens of a server's bot ladder."""
