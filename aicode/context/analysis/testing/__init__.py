"""Analysers of tests and their reports."""
