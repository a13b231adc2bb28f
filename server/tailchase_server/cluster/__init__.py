"""Several servers as one site: sharing rooms, and sending each request to the right node."""
