"""Secrets of the right shapes, made at run time so that none is committed."""

import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=1):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


def private_key(seed=1):
    body = "".join(noise(64, seed=f"{seed} {line}") + "\n" for line in range(8))
    return "-----BEGIN RSA {0}-----\n{1}AbC=\n-----END RSA {0}-----\n".format("PRIVATE" + " KEY", body)


GITHUB = "ghp" + "_" + noise(36)
TOKENS = {
    "GitHub token": GITHUB,
    "GitHub fine-grained token": "github" + "_pat_" + noise(22) + "_" + noise(59),
    "GitLab token": "glpat" + "-" + noise(20),
    "AWS access key": "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "Anthropic key": "sk-" + "ant-api03-" + noise(95),
    "OpenAI key": "sk-" + "proj-" + noise(120),
    "Google API key": "AI" + "za" + noise(35),
    "Slack token": "xox" + "b-" + noise(12, string.digits) + "-" + noise(13, string.digits) + "-" + noise(24),
    "Stripe key": "sk_" + "live_" + noise(99),
    "SendGrid key": "SG" + "." + noise(22) + "." + noise(43),
    "Hugging Face token": "hf" + "_" + noise(34),
    "JSON web token": "ey" + "J" + noise(33) + ".eyJ" + noise(50) + "." + noise(43),
}
