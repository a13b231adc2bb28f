"""The bot that plays alone and fills the board. docs/filler.md explains how."""
