"""Marks instructions that arrive where only data belongs."""
