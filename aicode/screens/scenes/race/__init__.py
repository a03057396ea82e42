"""A race's lanes and ranking."""
