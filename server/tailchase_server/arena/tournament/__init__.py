"""A round robin that survives bad entries and interruptions, and the reports that it leaves."""
