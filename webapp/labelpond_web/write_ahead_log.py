"""SQLite's write-ahead log, which holds the latest changes and old copies of the changed pages."""

from django.db import connection


def checkpoint() -> None:
    """Move the log into the database's file, which is then whole by itself, and empty it."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()
