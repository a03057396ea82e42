"""What there is to know about each type of model server without calling it."""

from typing import Any, Literal

from msgspec import Struct


class Service(Struct, frozen=True):
    title: str
    endpoint: str
    key_variable: str | None = None
    """Only a hosted service has one."""
    context_size: int = 128_000
    """In tokens, when neither the config nor the server says."""
    protocol: Literal["ollama", "openai", "anthropic"] = "openai"
    limit_field: str = "max_tokens"
    fields: dict[str, Any] = {}
    """Added to every request."""


# Otherwise OpenRouter drops the middle of a prompt that is too long for a small model.
_UNCUT = {"plugins": [{"id": "context-compression", "enabled": False}]}
_OWN_SERVER = "http://localhost:8080"

SERVICES = {
    "ollama": Service("Ollama", "http://127.0.0.1:11434", None, 16_384, "ollama"),
    "llamacpp": Service("llama.cpp", _OWN_SERVER, None, 8192),
    "localai": Service("LocalAI", _OWN_SERVER, None, 8192),
    "text-generation-webui": Service("text-generation-webui", _OWN_SERVER, None, 8192),
    "openai-compatible": Service("The server", _OWN_SERVER, None, 8192),
    "anthropic": Service("Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", 200_000, "anthropic"),
    "openai": Service("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", limit_field="max_completion_tokens"),
    "gemini-api": Service("Google", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "groq": Service("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", limit_field="max_completion_tokens"),
    "cerebras": Service("Cerebras", "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY", 65_000),
    "deepseek": Service("DeepSeek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "openrouter": Service("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", fields=_UNCUT),
}
