"""Analysers of how the project is built and deployed."""
