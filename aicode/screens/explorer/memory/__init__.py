"""The explorer's other side: the memory."""
