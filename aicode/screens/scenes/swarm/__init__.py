"""A swarm's plan and tasks."""
