"""What the agent is shown."""
