"""SQLite, PostgreSQL and whatever SQLAlchemy reaches, each read and never written."""
