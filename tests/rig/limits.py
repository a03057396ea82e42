"""The reply by which each CLI's service says that a subscription's limit is reached."""

import time


def usage_limit(cli, reset):
    """A step for the scripted model. Claude Code believes it only under CLAUDE_CODE_OAUTH_TOKEN."""
    headers = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
    quota = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
    return {"status": 429} | {
        "claude": {"headers": {f"anthropic-ratelimit-unified-{name}": value for name, value in headers.items()}},
        "codex": {"body": {"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}}},
        "gemini": {"body": {"error": {"code": 429, "message": "Quota exceeded", "details": [quota]}}},
    }.get(cli, {"headers": {"Retry-After": int(reset - time.time())}})
