"""The daily run: the day's card, and the run itself."""
