"""Models behind an HTTP API, and the one loop in which they read and edit. Only `connection` imports httpx."""
