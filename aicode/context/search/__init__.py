"""Keyword search, for code and prose alike."""
