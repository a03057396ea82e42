"""Models as a config makes them, and steps for their scripts."""

import json

from aicode.config.layers import Layers
from aicode.engines.control.servers import configured
from tests.agents.asking import asked

KEY = "sk-0123456789abcdef"
VERDICT = {"findings": [{"severity": "NIT", "file": "calc.py", "line": 2, "text": "A remark."}]}


def use(tool, **args):
    return {"tool": tool, "args": args}


def say(what="Done."):
    return {"say": what}


FIX = use("edit", path="calc.py", old="a - b", new="a + b")


def agent_of(folder, keys):
    (path := folder / "model.yaml").write_text(json.dumps({"agents": {"model": keys}}))
    layers = Layers([path])
    return configured(layers, "model", layers.config.agents["model"])


class Asker:
    def __init__(self, root, keys):
        self.root, self.memory, self.agent = root, root.parent / "memory", agent_of(root.parent, keys)
        self.memory.mkdir(exist_ok=True)

    async def ask(self, **fields):
        return await asked(self.agent, self.root, **{"retry_timeout": 0.1, "memory": self.memory} | fields)
