"""A swarm of two tasks that can be done at once, and one that needs both."""

from aicode.app.demo.part import WRITER, Move, Part, tests
from aicode.engines.control.order import Order

_TAX = '"""Sales tax."""\n\n\ndef on(cents):\n    return round(cents * 0.08)\n'
_TIP = '"""The tip."""\n\n\ndef on(cents, percent):\n    return round(cents * percent / 100)\n'
_TOTAL = '''"""What there is to pay."""

import tax
import tip


def of(cents, percent):
    return cents + tax.on(cents) + tip.on(cents, percent)
'''
_PLAN = [
    {"id": "tax", "task": "Add 8% sales tax, in tax.py", "needs": [], "perspective": "implementer"},
    {"id": "tip", "task": "Add a tip, in tip.py", "needs": [], "perspective": "implementer"},
    {"id": "total", "task": "Add them up, in total.py", "needs": ["tax", "tip"], "perspective": "implementer"},
]


def _task(name: str, says: str, code: str, test: str) -> Move:
    files = {f"{name}.py": code, f"test_{name}.py": tests(name, ten_dollars=test)}
    return Move("implement", says, files, who=name, given={f"{name}.py": ""})


PART = Part(
    name="swarm",
    title="A swarm, working in parallel",
    order=Order(task="Add tax and a tip to the total", strategy="swarm", agents=[WRITER]),
    files={},
    moves=[
        Move("plan", "Tax and tip have nothing in common, and the total needs both.", reply={"tasks": _PLAN}),
        _task("tax", "Tax is 8% of the bill, to the nearest cent. One function and a test.", _TAX, "tax.on(1000), 80"),
        _task("tip", "The guest picks the percentage, so it is an argument.", _TIP, "tip.on(1000, 15), 150"),
        _task("total", "Tax and tip are merged, so I can build on both.", _TOTAL, "total.of(1000, 15), 1230"),
    ],
    opening="A planner splits the goal into tasks.",
    captions={"implement": "Tax and tip are done at once, and the total waits. Each merges only if the tests pass."},
    ending="Three tasks were merged one at a time, and the whole was checked again.",
)
