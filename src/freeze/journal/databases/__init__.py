"""What lies under the store: SQLite for one machine, PostgreSQL for many."""
