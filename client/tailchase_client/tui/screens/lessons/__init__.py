"""The lessons: their list, and the screen that shows one."""
