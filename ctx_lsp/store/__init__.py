"""The SQLite files: schema, migrations, records and recovery."""
