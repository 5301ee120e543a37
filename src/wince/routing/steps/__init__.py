"""Whether the agent's next step can go to the small model."""
