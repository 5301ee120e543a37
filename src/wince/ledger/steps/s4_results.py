"""What became of tool results."""

STATEMENTS: tuple[str, ...] = ()
