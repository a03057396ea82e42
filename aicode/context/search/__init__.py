"""Search by keyword and by meaning, for code and prose alike."""
