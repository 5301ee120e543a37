"""A module for each version of the schema. Add one to change it; never edit one that was released."""
