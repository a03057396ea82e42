"""Analysers of security."""
