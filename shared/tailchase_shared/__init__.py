"""What the server and the client agree on: the board, the rules and the messages."""
