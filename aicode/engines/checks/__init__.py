"""Finding, running and reading a project's checks."""
