"""What stands in the place of a run's details while there is no run to show."""

from aicode.widgets.actions import key_of, text_of
from aicode.widgets.ink import Paragraph, heading
from aicode.widgets.page import Page

_PROMISE = (
    "An agent works on it in a private copy, your checks judge the result, "
    "and nothing of yours changes until you apply it."
)
_NEXT = {
    "race": "Race it: several agents try",
    "strategy": "Use a team, a swarm or a specialist",
    "agents": "Pick the agents",
    "explore": "Explore the code graph",
    "settings": "Open the settings",
    "palette": "Find any action",
}


class Vacancy(Page):
    def __init__(self) -> None:
        super().__init__(id="vacancy", classes="panel")
        self.display, self.border_title = False, "4 What next"

    def explain(self, *, is_filtered: bool) -> None:
        if is_filtered:
            about = "The filter looks at each run's id, title, status and workflow, however old the run is."
            return self.show([heading("No run matches"), Paragraph(f"{about} Try fewer words.")])
        text = [heading(f"Write a task above, and press {key_of('enter')}"), Paragraph(_PROMISE), Paragraph()]
        for name, what in _NEXT.items():
            key = key_of(name, taken=lambda key: bool(text_of(key)))  # the task box would take a letter
            text += [Paragraph(what, "", (f"{key:<8}", "bold $focus"))] if key else []
        return self.show(text)
