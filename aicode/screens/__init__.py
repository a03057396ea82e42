"""Screens turn keys into commands, and events into widgets."""
