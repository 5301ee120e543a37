"""Wince judges a coding agent's calls against what the user asked for."""

__version__ = "0.1.0"
