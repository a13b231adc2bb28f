"""What chooses a seat's moves. Rooms, the arena and `serve` all play bots through this."""
