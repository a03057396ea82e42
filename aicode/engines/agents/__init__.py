"""One interface to every coding agent: a request in, typed events out."""
