"""Child processes that never outlive their step."""
