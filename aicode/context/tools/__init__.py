"""The graph and the memory as tools for a model. Nothing here needs the MCP SDK, which is slow to load."""
