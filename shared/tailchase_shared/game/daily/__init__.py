"""The daily run's course, which docs/internals/daily-course.md derives from the date.

Every release must give the same course and par for a date, so nothing in this folder may change
what it computes, or depend on anything that might.
"""
