"""Settings, prompt templates, and where things are stored."""
