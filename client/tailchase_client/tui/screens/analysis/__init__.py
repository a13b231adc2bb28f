"""The screens of an analysis."""
