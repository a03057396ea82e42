"""The code graph. `graph.CodeGraph` is the way in."""
