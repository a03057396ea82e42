"""The review view: a change, file by file, to comment on and to take."""
