"""What agents and people are told about a project."""
