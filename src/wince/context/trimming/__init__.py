"""Cuts oversized output down to what matters."""
