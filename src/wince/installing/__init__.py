"""Puts Wince into each host, takes it out, and checks it. A module for each host."""
