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
    "copilot": Cli(
        title="Copilot CLI",
        vendor="Copilot",
        install="npm install -g @github/copilot",
        login="run `copilot login` or set COPILOT_GITHUB_TOKEN",
        tested_version="1.0.102",
        settings_paths=(
            *(f".github/{name}" for name in ("hooks", "copilot", "extensions", "agents", "mcp.json", "lsp.json")),
            ".mcp.json",
        ),
    ),
    "opencode": Cli(
        title="OpenCode",
        vendor="OpenCode",
        install="npm install -g opencode-ai",
        login="run `opencode auth login`",
        tested_version="1.19.5",
        settings_paths=("opencode.json", "opencode.jsonc", ".opencode"),
    ),
    "aider": Cli(
        title="Aider",
        vendor="Aider",
        install="uv tool install --python 3.12 aider-chat",
        login="set the key of its model's provider, such as OPENAI_API_KEY",
        tested_version="0.86.2",
        settings_paths=(".aider.conf.yml", ".aider.model.settings.yml", ".aider.model.metadata.json"),
    ),
}


class Preset(Struct, frozen=True):
    """An agent that speaks the Agent Client Protocol."""

    title: str
    command: str
    tested: bool = False


PRESETS = {
    "antigravity": Preset("Antigravity", "agy acp"),
    "goose": Preset("Goose", "goose acp"),
    "kiro": Preset("Kiro", "kiro-cli acp"),
    "qwen": Preset("Qwen Code", "qwen --acp"),
    "cursor": Preset("Cursor", "cursor-agent acp"),
}
