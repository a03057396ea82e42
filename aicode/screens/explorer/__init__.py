"""The graph explorer. What is particular to code is in `code.py`."""
