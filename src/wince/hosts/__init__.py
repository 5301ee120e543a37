"""A module for each agent: its payloads to events, verdicts to its replies, and its settings."""
