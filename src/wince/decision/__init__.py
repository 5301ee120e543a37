"""Questions and answers. No I/O, and no model runtime."""
