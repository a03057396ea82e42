"""How each party to the chat is named and coloured."""

from collections import Counter

from aicode.engines.runs.options import Team
from aicode.engines.strategies.chat import USER, role_called
from aicode.widgets.ink import Span

_COLOURS = ("$keyword", "$name", "$literal")
_LONGEST = 12


class Cast:
    def __init__(self, team: Team) -> None:
        self.team = team
        counts = Counter(word for role in team.roles for word in role.split("_"))
        self._names = {USER: "you"}
        for role in team.roles:  # without the words that roles share, so long as `@` finds it by the rest
            words = [word for word in role.split("_") if counts[word] == 1]
            short = "_".join(words if len("_".join(words)) <= _LONGEST else words[-1:])
            self._names[role] = short if short not in ("you", USER) and role_called(short, team.roles) == role else role
        self._colours = {USER: "$focus"} | {role: _COLOURS[n % len(_COLOURS)] for n, role in enumerate(team.roles)}

    def name(self, party: str) -> str:
        return self._names.get(party, party)

    def span(self, party: str, style: str = "bold") -> Span:
        return self.name(party), f"{style} {self._colours.get(party, '$doubt')}"
