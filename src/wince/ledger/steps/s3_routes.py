"""The audit of routing decisions."""

STATEMENTS: tuple[str, ...] = ()
