"""The player's files: settings, identity and replays."""
