"""/metrics. They come from the journal, so they cover runs from any front end, and survive a restart."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    SummaryMetricFamily,
)

from aicode import __version__
from aicode.app.server.site import TheJournal, TheSite
from aicode.engines.control.history import History
from aicode.engines.processes.waiting import in_thread
from aicode.engines.reports.figures import success_rate
from aicode.engines.runs.costs import total
from aicode.engines.runs.history import Past, seconds_of
from aicode.engines.runs.state import LIVE, Step
from aicode.text import visible

_TASK_BUCKETS = (1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
_AGENT_BUCKETS = (0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
router = APIRouter(tags=["monitoring"])


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(site: TheSite, journal: TheJournal) -> Response:
    """In Prometheus's text format."""
    async with site.measuring:
        site.history = site.history or await History.of(journal, site.checkout)
        if await site.history.refresh(journal) or not site.metrics:
            site.metrics = await in_thread(generate_latest, _Collector(site.history.runs))
    return Response(site.metrics, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Collector:
    def __init__(self, runs: Sequence[Past]) -> None:
        self._runs = runs

    def collect(self) -> Iterator[Metric]:
        live = [past for past in self._runs if past.state.status in LIVE]
        working = sum(step.status == "running" for past in live for step in past.steps)
        yield InfoMetricFamily("orchestrator_app", "The program.", {"name": "aicode", "version": __version__})
        yield GaugeMetricFamily("ai_orchestrator_up", "Always 1.", 1)
        yield GaugeMetricFamily("orchestrator_tasks_in_progress", "Runs that are running or waiting.", len(live))
        yield GaugeMetricFamily("orchestrator_active_agents", "Agents at work on a step.", working)
        yield from _of_workflows(self._runs)
        yield from _of_agents(self._runs)


def _of_workflows(runs: Sequence[Past]) -> Iterator[Metric]:
    """Endings are counted and not runs, whose status may change: a counter must never fall."""
    groups: dict[str, list[Past]] = defaultdict(list)
    for past in runs:
        groups[past.state.workflow].append(past)
    label = ["workflow"]
    tasks = CounterMetricFamily("orchestrator_tasks", "Times that a run has ended.", labels=[*label, "status"])
    took = HistogramMetricFamily("orchestrator_task_duration_seconds", "Time to each ending.", labels=label)
    rounds = SummaryMetricFamily("orchestrator_workflow_iterations", "First tries and repairs.", labels=label)
    rates = GaugeMetricFamily("orchestrator_workflow_success_rate", "Of the runs with a verdict.", labels=label)
    for name, own in ((visible(name), own) for name, own in groups.items()):
        endings = [ending for past in own for ending in past.endings]
        _add_counts(tasks, name, Counter(ending.status for ending in endings))
        _add_times(took, name, [ending.seconds for ending in endings], _TASK_BUCKETS)
        rounds.add_metric([name], len(endings), len(endings) + sum(past.repairs for past in own))
        if (rate := success_rate(past.state for past in own)) is not None:
            rates.add_metric([name], rate)
    yield from (tasks, took, rounds, rates)


def _of_agents(runs: Sequence[Past]) -> Iterator[Metric]:
    groups: dict[str, list[Step]] = defaultdict(list)
    for step in (step for past in runs for step in past.calls):
        groups[step.agent].append(step)
    kinds = {number: kind for past in runs for number, kind in past.failures.items()}
    label = ["agent"]
    calls = CounterMetricFamily("orchestrator_agent_calls", "Steps that agents finished.", labels=[*label, "status"])
    errors = CounterMetricFamily("orchestrator_agent_errors", "Steps that failed.", labels=[*label, "error_type"])
    took = HistogramMetricFamily("orchestrator_agent_duration_seconds", "Time of each step.", labels=label)
    tokens = CounterMetricFamily("orchestrator_agent_tokens", "As far as reported.", labels=[*label, "direction"])
    costs = CounterMetricFamily("orchestrator_agent_cost_usd", "As far as reported.", labels=label)
    for name, own in ((visible(name), own) for name, own in groups.items()):
        used = total(step.usage for step in own)
        _add_counts(calls, name, Counter(step.status for step in own))
        _add_counts(errors, name, Counter(kinds.get(step.id, "unknown") for step in own if step.status == "failed"))
        _add_times(took, name, list(map(seconds_of, own)), _AGENT_BUCKETS)
        _add_counts(tokens, name, {"input": used.input_tokens, "output": used.output_tokens})
        if used.cost_usd is not None:
            costs.add_metric([name], used.cost_usd)
    yield from (calls, errors, took, tokens, costs)


def _add_counts(family: CounterMetricFamily, name: str, counts: Mapping[str, int]) -> None:
    for label, count in counts.items():
        family.add_metric([name, label], count)


def _add_times(family: HistogramMetricFamily, name: str, seconds: list[float], bounds: Sequence[float]) -> None:
    seconds.sort()
    buckets = [(str(float(bound)), bisect_right(seconds, bound)) for bound in bounds]
    family.add_metric([name], [*buckets, ("+Inf", len(seconds))], sum(seconds))
