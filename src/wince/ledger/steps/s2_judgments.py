"""Judgments, their outcomes, and calibrations."""

STATEMENTS: tuple[str, ...] = ()
