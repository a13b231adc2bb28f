"""Rooms that outlive their process: saving them, taking them up, and never running one twice."""
