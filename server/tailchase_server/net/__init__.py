"""Sockets: admission, the handshake, bounded sending, health and metrics."""
