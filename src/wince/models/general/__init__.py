"""The local model for typed questions."""
