"""The kernel: the journal, and the Run that strategies are written against."""
