"""Specialists, skills and rules. `library.load` is the way in."""
