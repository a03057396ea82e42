"""The first run in a project."""

DEMO = "demo"
"""The app ends with this, to have the demo opened."""
