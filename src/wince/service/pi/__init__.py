"""What the pi package needs of Python beside the hooks: its tools and its classifier."""
