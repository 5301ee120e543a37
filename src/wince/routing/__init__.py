"""How much model the work needs."""
