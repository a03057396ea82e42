"""Tokens that say whose they are. detect-secrets takes 80 ms to import, so it is asked only once a prefix is seen."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

# Kind: its prefixes, and the detect-secrets plugin that knows its shape.
_PLUGINS = {
    "AWS access key": ("AKIA ASIA ABIA ACCA", "aws.AWSKeyDetector"),
    "Azure storage key": ("AccountKey=", "azure_storage_key.AzureStorageKeyDetector"),
    "GitHub token": ("ghp_ gho_ ghu_ ghs_ ghr_", "github_token.GitHubTokenDetector"),
    "GitLab token": ("glpat- gldt- glrt- glptt- gloas- glagent- GR1348941", "gitlab_token.GitLabTokenDetector"),
    "JSON web token": ("eyJ", "jwt.JwtTokenDetector"),
    "PyPI token": ("pypi-AgE", "pypi_token.PypiTokenDetector"),
    "SendGrid key": ("SG.", "sendgrid.SendGridDetector"),
    "Slack token": ("xoxb- xoxp- xoxa- xoxs- xoxr- https://hooks.slack.com/", "slack.SlackDetector"),
    "Square secret": ("sq0csp-", "square_oauth.SquareOAuthDetector"),
    "Stripe key": ("sk_live_ rk_live_", "stripe.StripeDetector"),
}
# Those that it does not know, or only in an old form. Kind: its prefixes, and what follows one.
_SHAPES = {
    "Anthropic key": ("sk-ant-", r"[a-z]+\d\d-[\w-]{80,}"),
    "DigitalOcean token": ("dop_v1_", r"[a-f\d]{64}"),
    "GitHub fine-grained token": ("github_pat_", r"\w{82}"),
    "Google API key": ("AIza", r"[\w-]{35}(?![\w+/-])"),
    "Google OAuth secret": ("GOCSPX-", r"[\w-]{28}"),
    "Groq key": ("gsk_", r"[A-Za-z\d]{52}"),
    "Hugging Face token": ("hf_", r"[A-Za-z\d]{34}\b"),
    "npm token": ("npm_", r"[A-Za-z\d]{36}\b"),
    "OpenAI key": ("sk-", r"(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z\d]{48}\b)"),
    "OpenRouter key": ("sk-or-v1-", r"[a-f\d]{64}"),
}
_REST = r"[\w+/=-]{16,2000}(?:\.[\w-]{16,2000}){0,2}"


def tokens_in(text: str) -> Iterator[tuple[str, str, tuple[int, int]]]:
    """The kind, prefix and place of each."""
    for kind, (prefixes, shape) in (_PLUGINS | _SHAPES).items():
        for prefix in filter(text.__contains__, prefixes.split()):
            # The prefix comes first, for `re` to search by. It starts a word, or follows an escaped newline.
            start = rf"{re.escape(prefix)}(?:(?<![A-Za-z\d+].{{{len(prefix)}}})|(?<=\\[nt].{{{len(prefix)}}}))"
            for found in re.finditer(start + (_REST if kind in _PLUGINS else shape), text, re.ASCII):
                if kind in _SHAPES or _has_shape(kind, shape, found[0]):
                    yield kind, prefix, found.span()


def _has_shape(kind: str, plugin: str, token: str) -> bool:
    if kind == "JSON web token" and token.count(".") != 2:  # without a signature it is only base64
        return False
    if kind == "AWS access key" and len(token.partition("/")[0]) != 20:
        return False
    return any(pattern.match(token) for pattern in _patterns(plugin))


@cache
def _patterns(plugin: str) -> list[re.Pattern[str]]:
    """Only a plugin's patterns are used: its `verify` would send the secret to the vendor."""
    module, name = plugin.split(".")
    return list(getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist)
