"""The user's own arguments to a CLI, less those that aicode must decide."""

from aicode.engines.agents.interface import Agent

# Output and permission options. A trailing "=" marks one that takes a value.
_RESERVED = {
    "claude": "-p --print --output-format= --input-format= --permission-mode= --dangerously-skip-permissions",
    "codex": "--json --color= --skip-git-repo-check -C= --cd= -s= --sandbox= -a= --ask-for-approval= --full-auto"
    " --approve-for-me --yolo --dangerously-bypass-approvals-and-sandbox",
    "gemini": "-o= --output-format= --approval-mode= -y --yolo --skip-trust",
    "copilot": "--output-format= -C= -s --silent --allow-all --yolo --allow-all-tools --allow-all-paths"
    " --allow-all-urls --trust-folder --mode= --plan --autopilot --no-ask-user --no-auto-update"
    " --log-dir= --log-level=",
    "opencode": "--format= --dir= --agent= --title= --auto --yolo --dangerously-skip-permissions --pure --print-logs"
    " --log-level=",
    "aider": "--chat-history-file= --input-history-file=",
}


def own_command(agent: Agent, *also_reserved: str) -> list[str]:
    """With the agent's model. Given twice, an option is an error to some CLIs and a list to others."""
    reserved = {*_RESERVED[agent.backend].split(), *also_reserved, *(["-m=", "--model="] if agent.model else [])}
    program, *rest = agent.command
    command, words = [program], iter(rest)
    for word in words:
        name, equals, _ = word.partition("=")
        if f"{name}=" in reserved and not equals:
            next(words, None)
        elif name not in reserved and f"{name}=" not in reserved:
            command.append(word)
    return command + (["--model", agent.model] if agent.model else [])


def tidy_aider(agent: Agent, history: str) -> list[str]:
    """Aider's command, told to commit nothing and to keep its own files out of the workspace."""
    tidy = ["--no-auto-commits", "--no-dirty-commits", "--no-gitignore", "--input-history-file", "/dev/null"]
    return [*own_command(agent), *tidy, "--chat-history-file", history, "--restore-chat-history"]
