"""Colours, each with one meaning."""
