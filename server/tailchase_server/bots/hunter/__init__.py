"""`hunter`: searches ahead, takes territory and cuts rivals off. See docs/bots/hunter.md."""
