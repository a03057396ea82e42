"""`aicode demo`: a sample repository and scripted agents, on the real engine."""
