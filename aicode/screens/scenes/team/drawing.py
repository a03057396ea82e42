"""Lays one post of the chat out in rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from aicode.engines.agents.interface import Notice, ToolCall
from aicode.engines.reports.lines import Line, step_label, step_line
from aicode.engines.reports.speech import Speech, read_speech
from aicode.engines.runs.state import LIVE, State, Step
from aicode.engines.strategies.chat import AICODE, USER, role_called
from aicode.screens.scenes.team.cast import Cast
from aicode.screens.scenes.team.posts import Post
from aicode.screens.scenes.words import cost_of
from aicode.screens.workflow.progress import clock
from aicode.text import counted, listed, one_line
from aicode.widgets.ink import Paragraph, Span, accented, cut, flat, mark, paragraph, width_of
from aicode.widgets.markdown import Markdown, Verbatim
from aicode.widgets.passage import Passage, passages
from aicode.widgets.wrapping import stretches, wrap

Colour = Callable[[Passage], list[Span]]
_LIVE_LINES = 6


def is_live(post: Post, state: State) -> bool:
    return post.step is not None and post.step.status == "running" and state.status in LIVE


def rows_of(post: Post, cast: Cast, state: State, width: int, colour: Colour) -> list[list[Span]]:
    step, live = post.step, is_live(post, state)
    if not post.told and not (step and step.kind == "agent"):
        return wrapped(_happening(post, state), width)
    growing = post.work[-1] if live and post.work else None
    speeches = [read_speech(it, complete=it is not growing) if isinstance(it, str) else it for it in post.work]
    closings = (it for it in reversed(speeches) if isinstance(it, Speech) and (it.receiver or it.message))
    speech = next(closings, Speech(""))
    message = (post.told.text if post.told else speech.message).strip()
    if post.told and step:  # a reply that gave no message is passed on whole
        message = read_speech(message, complete=True).prose if not speech.message else message
    work = [it for it in speeches if not isinstance(it, Speech) or it.prose not in ("", message)]
    failure = [_failure(step, state)] if step and not live and step.status != "done" else []
    markdown = Markdown(0) if not post.told or post.told.sender not in (USER, AICODE) else Verbatim(0)
    return [
        _head(post, speech, cast, state, width),
        *wrapped(_work(post, work, live, width), width),
        *_rows(markdown.feed(message) + markdown.unsettled(), width, colour),
        *wrapped(_files(post) + failure, width),
    ]


def _happening(post: Post, state: State) -> list[Paragraph]:
    """A notice, or a step that is not an agent's."""
    said = [it.text if isinstance(it, Notice) else it for it in post.work if isinstance(it, Notice | str)]
    if not post.step:
        return [paragraph(Line("info", text), "$muted") for text in said]
    output = [Paragraph(text.strip("\n"), "$muted", ("  ", "")) for text in said if post.is_open]
    return [paragraph(step_line(post.step, state), "$muted"), *output, *_files(post)]


def wrapped(paragraphs: Iterable[Paragraph], width: int) -> list[list[Span]]:
    return list(_rows(passages(paragraphs), width))


def _rows(lines: Iterable[Passage], width: int, colour: Colour | None = None) -> Iterator[list[Span]]:
    for line in lines:
        room = width - width_of([line.mark])
        line = line.cramped if line.cramped and width_of([(line.text, "")]) > room else line
        spans = accented(colour(line) if colour else [(line.text, line.style)], line.accents)
        for part, stretch in enumerate(stretches(line.text, room)):
            yield [line.hanging if part else line.mark, *cut(spans, *stretch)]


def _head(post: Post, speech: Speech, cast: Cast, state: State, width: int) -> list[Span]:
    step, told = post.step, post.told
    sender = told.sender if told else (step.role or step.name) if step else ""
    to_user = speech.receiver.strip().lower() == USER or (speech.finishes and sender == cast.team.lead)
    receiver = told.receiver if told else USER if to_user else role_called(speech.receiver, cast.team.roles)
    head = [mark("busy")] if is_live(post, state) else []
    head += [cast.span(sender), *([(" → ", "$muted"), cast.span(receiver)] if receiver else [])]
    if step:
        facts = [fact for fact in (step.agent, clock([step], state), cost_of([step])) if fact]
        while facts and width_of([*head, (f"  {' · '.join(facts)}", "")]) > width:
            facts.pop()
        head.append((f"  {' · '.join(facts)}", "$muted"))
    return head


def _work(post: Post, work: list[Speech | ToolCall | Notice], live: bool, width: int) -> Iterator[Paragraph]:
    """Folded, it is one line, and while the turn lasts also its latest part."""
    if work and (post.is_open or not live or len(work) > 1):
        gist = _gist(work) if not post.is_open or any(isinstance(it, ToolCall) for it in work) else "On the way"
        yield Paragraph(
            wrap(one_line(gist, width - 2), width - 2)[0], "$muted", ("▾ " if post.is_open else "▸ ", "$muted")
        )
    for part in work if post.is_open else work[-1:] if live else []:
        match part:
            case Speech(prose):
                last = "\n".join(prose[-1200:].split("\n")[-_LIVE_LINES:])
                yield Paragraph(prose if post.is_open else last, "$muted", ("  " * post.is_open, ""))
            case ToolCall(call, tool, detail):
                result = post.results.get(call)
                sign = mark("bad") if result and not result.ok else ("→ ", "$busy")
                yield Paragraph(f"{tool} {one_line(detail, 400 if post.is_open else 120)}", "$muted", sign)
                if post.is_open and result and result.output:
                    yield Paragraph(result.output, "$muted", ("  │ ", "$frame"))
            case Notice(text):
                yield paragraph(Line("info", text), "$muted")


def _gist(work: list[Speech | ToolCall | Notice]) -> str:
    if tools := Counter(it.tool for it in work if isinstance(it, ToolCall)):
        names = [f"{tool} ×{count}" if count > 1 else tool for tool, count in tools.most_common()]
        return f"{counted(tools.total(), 'tool call')}: {listed(names)}"
    return next(it.prose if isinstance(it, Speech) else it.text for it in work if not isinstance(it, ToolCall))


def _failure(step: Step, state: State) -> Paragraph:
    tone, text = step_line(step, state)
    return paragraph(Line(tone, text.removeprefix(f"{step_label(step)}: ")))


def _files(post: Post) -> list[Paragraph]:
    names = listed([flat(name) for name in post.files], 1000 if post.is_open else 5)
    return [Paragraph(names, "$good", ("± ", "$good"))] if names else []
