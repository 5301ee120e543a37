"""The library. `wince` loads these on first use."""
