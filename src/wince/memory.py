"""Questions for agents that keep notes."""
