import random
import string

import pytest

from aicode.context.memory.redaction import Redactor


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("I used {} to push.", f"ghp_{made_up(36)}"),
        ("{}", f"AKIA{made_up(16, string.ascii_uppercase + '234567')}"),
        ("The key is {}.", made_up(32)),
        ("It signs with {}", f"{made_up(13)}/{made_up(7)}/{made_up(18)}"),
        ("E  assert '{}' == ''", made_up(40, "0123456789abcdef")),
        ('password = "{}"', "correct horse"),
        ("The password is {}", "hunter2"),
        ("DB_PASSWORD={}", "tr0ub4dor"),
        ("postgres://app:{}@db/app", "swordfish"),
        ("Authorization: Basic {}", "dXNlcjpwYXNz"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n", made_up(64)),
        ("split by \x1b[1m{}", f"ghp_\x1b[0m{made_up(36)}"),
    ],
)
def test_secrets_in_output_are_masked(around, secret):
    cleaned = Redactor().output(around.format(secret))
    assert "[masked]" in cleaned
    assert secret[-7:] not in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "tests/checkout/test_payment_gateway.py::test_retries_use_idempotency_keys",
        "src/main/java/com/example/billing/InvoiceTotalCalculator.java",
        "password = hash_password(form.password)",
        "The password is checked first.",
        "https://example.com:8080/a?b=c",
    ],
)
def test_code_and_prose_stay(text):
    assert Redactor().output(text) == text


async def test_no_way_in_keeps_a_key(memory, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "plain-looking-value")
    node = await memory.add(f"plain-looking-value and ghp_{made_up(36)}", "concept")
    assert node.text == "[redacted:MY_TOKEN] and [masked]"
    assert (await memory.edit(node, "now plain-looking-value")).text == "now [redacted:MY_TOKEN]"
    assert (await memory.add(f"Use {made_up(32)}", "concept", by="agent")).text == "Use [masked]"
