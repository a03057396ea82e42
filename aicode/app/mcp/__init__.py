"""`aicode mcp`: runs, the graph, the memory and the analysers, for any MCP client."""
