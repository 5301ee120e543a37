"""What a call would do, and what would be lost. Nothing from the call is ever run."""
