"""Short async functions over a Run."""
