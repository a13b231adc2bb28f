"""Talking to servers, the local one included."""
