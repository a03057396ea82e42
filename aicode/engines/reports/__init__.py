"""Runs put into words and JSON, for every front end."""
