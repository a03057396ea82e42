"""Hands a task to coding agents, and hands back a change with proof that it works."""

__version__ = "0.1.0"
