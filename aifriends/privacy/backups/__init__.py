"""One file format for SQLite and MySQL, so a restore is also the move from one to the other."""
