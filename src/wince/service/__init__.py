"""The daemon that holds the model, and the relay that hooks run."""
