"""Decision models behind HTTP. `providers` and `keys` load without httpx; `connect` builds a model from its name."""
