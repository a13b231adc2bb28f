"""The player's files: settings, identity, replays and progress."""
