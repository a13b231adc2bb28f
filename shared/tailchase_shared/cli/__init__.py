"""Flags and options that people type, as all the commands read them."""
