"""The config studio: forms made from the models, and the YAML beside them."""
