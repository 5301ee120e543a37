"""Everything that Wince remembers, in SQLite. Text is redacted on its way in."""
