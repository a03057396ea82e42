"""Analysers of the code's shape."""
