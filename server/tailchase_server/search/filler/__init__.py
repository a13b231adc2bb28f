"""The compiled route planner behind the `filler` bot. See docs/bots/filler.md."""
