"""The game itself: a board, the rules that advance it, and nothing about people or networks."""
