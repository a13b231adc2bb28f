"""The ladder's part of the database. Only the store's process imports it."""
