"""The ladder: it pairs the connected bots, rates them and shows the standings."""
