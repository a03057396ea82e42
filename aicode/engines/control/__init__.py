"""What front ends do to runs: start, follow, steer and take."""
