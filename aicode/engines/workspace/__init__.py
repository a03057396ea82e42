"""The private copy that agents work in, and the way from it back to the user's files."""
