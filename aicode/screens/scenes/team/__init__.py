"""A team's chat."""
