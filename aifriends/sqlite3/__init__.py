"""Django's SQLite backend, with an orderly queue for writers."""
