"""`aicode serve`: the HTTP API and the app in a browser, behind one guard."""
