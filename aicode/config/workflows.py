"""The built-in workflows. The agents that they name are preferences; `local` is any agent marked `offline`."""

from aicode.config.schema import StepConfig, WorkflowConfig

LOCAL, DYNAMIC = "local", "dynamic"
_DEFAULT = "codex implement, claude review, codex refine"


def _workflow(description: str, steps: str, *, offline: bool = False) -> WorkflowConfig:
    pairs = (step.split() for step in steps.split(","))
    return WorkflowConfig(
        description=description, offline=offline, steps=[StepConfig(agent=agent, task=task) for agent, task in pairs]
    )


BUILT_IN = {
    "default": _workflow("Implement, review, refine", _DEFAULT),
    "quick": _workflow("One agent, then the checks", "codex implement"),
    "thorough": _workflow(
        "Adds tests, and a second review",
        "codex implement, codex test, claude review, codex refine, gemini review, codex refine",
    ),
    "review-only": _workflow("Reviews your own change, and never edits", "claude review"),
    "document": _workflow("Writes documentation", "claude document, gemini review, claude refine"),
    "offline-default": _workflow(
        "The default, with local agents only", "local implement, local review, local refine", offline=True
    ),
    "hybrid": _workflow("A local agent writes, a hosted one reviews", "local implement, claude review, local refine"),
    "plan-first": _workflow(
        "Plan, implement, debug, review", "claude plan, codex implement, codex debug, claude review"
    ),
    DYNAMIC: _workflow("A planner chooses the steps and agents, or else these run", _DEFAULT),
}
