"""Everything that does the work. Nothing here draws or prints."""
