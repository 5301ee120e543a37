"""The full-screen explorer of judgments."""
