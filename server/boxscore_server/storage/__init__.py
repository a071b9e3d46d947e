"""The log of every session, in SQLite or PostgreSQL."""
