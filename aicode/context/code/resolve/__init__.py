"""Turns the facts of all languages into edges, by following evidence and never by matching names."""
