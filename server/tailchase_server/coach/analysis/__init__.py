"""Analysing a replay. docs/playing/analysis.md defines a way out, and what is proven."""
