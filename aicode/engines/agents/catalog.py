"""What there is to know about each supported CLI without starting it."""

from msgspec import Struct


class Cli(Struct, frozen=True, kw_only=True):
    title: str
    vendor: str
    install: str
    """The command that installs it."""
    login: str
    """How to log in, as a clause that can follow "To log in,"."""
    tested_version: str
    settings_paths: tuple[str, ...]
    """Files and folders of a repository from which it loads settings, hooks or MCP servers."""


CLIS = {
    "claude": Cli(
        title="Claude Code",
        vendor="Anthropic",
        install="npm install -g @anthropic-ai/claude-code",
        login="run `claude auth login` or set ANTHROPIC_API_KEY",
        tested_version="2.1.358",
        settings_paths=(".claude/settings.json", ".claude/settings.local.json", ".mcp.json"),
    ),
    "codex": Cli(
        title="Codex",
        vendor="OpenAI",
        install="npm install -g @openai/codex",
        login="run `codex login`",
        tested_version="0.177.4",
        settings_paths=(".codex/config.toml", ".codex/hooks.json", ".codex/rules"),
    ),
    "gemini": Cli(
        title="Gemini CLI",
        vendor="Google",
        install="npm install -g @google/gemini-cli",
        login="run `gemini` and sign in, or set GEMINI_API_KEY",
        tested_version="0.72.0",
        settings_paths=(".gemini/settings.json", ".gemini/.env"),
    ),
}
