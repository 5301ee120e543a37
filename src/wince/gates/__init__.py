"""The opt-in gates: the scope lock and the principles review."""
