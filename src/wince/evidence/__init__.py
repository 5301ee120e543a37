"""Judgments, what became of them, and what that lets Wince promise."""
