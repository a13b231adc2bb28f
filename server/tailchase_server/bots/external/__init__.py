"""Other people's bots: Python files, and Battlesnake servers."""
