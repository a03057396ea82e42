"""Which command runs the tests of each kind of package."""
