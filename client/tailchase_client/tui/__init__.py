"""The Textual interface: the app, its screens and their widgets."""
