"""Wince inside an agent that is written in Python."""
