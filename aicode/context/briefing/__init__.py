"""What an agent is told beside its task. `briefing.brief` is the way in."""
