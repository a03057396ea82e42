"""The questions that change a value or make a new entry. A wrong answer is asked for again, with the reason."""

from collections.abc import Callable
from typing import Any

from aicode.config.document import Key, dotted
from aicode.config.layers import problem_of
from aicode.config.shapes import Shape
from aicode.engines.control import agent_trial
from aicode.engines.control.config_draft import ConfigDraft
from aicode.errors import UsageError
from aicode.screens.dialogs import Option, Pick, Write
from aicode.screens.studio import choices
from aicode.screens.studio.about import help_of
from aicode.screens.studio.rows import as_text, entries_of
from aicode.screens.view import View
from aicode.widgets.ink import Paragraph, mark


class BackedOut(Exception):
    pass


class Asking:
    def __init__(self, view: View, draft: ConfigDraft) -> None:
        self._view, self._draft = view, draft

    async def change(self, key: Key, shape: Shape) -> None:
        draft, before = self._draft, as_text(self._draft.value(key))

        def take(text: str) -> None:
            if text and text != before:
                draft.put(key, text)
            elif not text and draft.setter(key):
                draft.remove(key)

        is_suspect = key[-1] == "api_key_env" and any(problem.key == key for problem in draft.problems)
        await self._until_taken(key, shape, "" if is_suspect else before, draft.value(key[:-1]), take)

    async def add(self, key: Key, shape: Shape) -> Key:
        """To a list or a mapping."""
        taken = entries_of(self._draft, key, shape)
        new = (*key, len(taken) if shape.kind == "list" else await self._name(key, shape, taken))
        if shape.item.is_plain:
            await self.change(new, shape.item)
        else:
            await self._keep(new, shape.item, await self._invent(new, shape.item))
        return new

    async def _keep(self, key: Key, shape: Shape, value: Any) -> None:
        """Some mistakes show only among the other settings. That answer is asked for again, and the rest stay."""
        try:
            self._draft.put(key, value)
        except UsageError as error:
            names = (name for name in value if shape.fields[name].is_plain) if shape.kind == "section" else ()
            if not (name := next((it for it in names if str(error).startswith(f"{dotted((*key, it))}:")), None)):
                raise

            def take(text: str) -> None:
                self._draft.put(key, {field: item for field, item in (value | {name: text}).items() if item})

            await self._until_taken((*key, name), shape.fields[name], "", value, take, str(error))

    async def _name(self, key: Key, shape: Shape, taken: list[str | int]) -> str:
        title, name, said = f"Add to {dotted(key)}", "", [Paragraph(help_of(key))]
        if choices.holds_agents(key):
            return _given(await Pick(title, choices.agents(self._draft), said).ask(self._view))
        while True:
            name = _given(await Write(title, said, "Next", name, "Its name").ask(self._view)).strip()
            if name and name.isprintable() and shape.name(name) not in taken:
                return shape.name(name)
            said = [_wrong(f"There is one named {name} already." if shape.name(name) in taken else "Type a name.")]

    async def _invent(self, key: Key, shape: Shape, around: Any = None) -> Any:
        if shape.kind == "list":
            return [await self._invent((*key, 0), shape.item)]
        if shape.kind != "section":
            return await self._until_taken(key, shape, "", around, lambda _: None) if shape.is_plain else {}
        value: dict[str, Any] = {}
        while name := next((name for name in shape.type.essentials(value) if name not in value), None):
            value[name] = await self._field(key, shape, name, value)
        return {name: item for name, item in value.items() if item}

    async def _field(self, key: Key, shape: Shape, name: str, value: dict[str, Any]) -> Any:
        def check(text: str) -> None:
            if not text and not _may_be_left_out(shape, name):
                raise UsageError("This is needed.")
            if text and (problem := problem_of(shape.type, value | {name: text}, name)):
                raise UsageError(f"{name} {problem}")

        if not (field := shape.fields[name]).is_plain:
            return await self._invent((*key, name), field)
        return await self._until_taken((*key, name), field, "", value, check)

    async def _until_taken(
        self, key: Key, shape: Shape, text: str, around: Any, take: Callable[[str], None], problem: str = ""
    ) -> str:
        secrets = self._draft.secrets
        said = [Paragraph(help_of(key)), *[_wrong(secrets.hide(problem))] * bool(problem)]
        while True:
            answer = _given(await self._ask(key, shape, secrets.hide(text), around, said))
            text = str(secrets.reveal(answer)).strip()
            try:
                take(text)
            except UsageError as error:
                said = [said[0], _wrong(secrets.hide(str(error)))]
                text = "" if key[-1] == "api_key_env" else text
            else:
                return text

    async def _ask(self, key: Key, shape: Shape, text: str, around: Any, said: list[Paragraph]) -> str | None:
        if key[-1] == "model" and (server := agent_trial.own_server(around)):
            pick = Pick(dotted(key), [Option(text, text)] * bool(text), said, text, free=True)

            async def offer_models() -> None:
                names = await agent_trial.model_names(server)
                await pick.ready.wait()
                pick.show([Option(name, name) for name in dict.fromkeys(filter(None, [text, *names]))])

            self._view.run_worker(offer_models())
            return await pick.ask(self._view)
        if options := choices.choices(self._draft, key, shape):
            return await Pick(dotted(key), options, said, text, free=shape.kind == "text").ask(self._view)
        usual = agent_trial.usual_endpoint(around) if key[-1] == "endpoint" else as_text(shape.default)
        write = Write(dotted(key), said, "Set", text, usual and f"Leave it empty for {usual}", replacing=True)
        return await write.ask(self._view)


def _may_be_left_out(shape: Shape, name: str) -> bool:
    return name == "endpoint" or (name == "agent" and "task" not in shape.fields)


def _given(answer: str | None) -> str:
    if answer is None:
        raise BackedOut
    return answer


def _wrong(text: str) -> Paragraph:
    return Paragraph(text, "", mark("bad"))
