"""The compiled alpha-beta search behind the `hunter` bot. See docs/bots/hunter.md."""
