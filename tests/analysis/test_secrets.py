import subprocess
import sys

import pytest

from aicode.context.analysis.secrets import added_secrets, masked
from aicode.git import Git
from tests.analysis.fakes import GITHUB, TOKENS, noise, private_key

HEX = noise(40, "0123456789abcdef")


def adding(text, file="app.py"):
    lines = text.split("\n")
    return f"--- /dev/null\n+++ b/{file}\n@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


@pytest.fixture
def change(tmp_path):
    git = Git(tmp_path)
    git("init", "-q")

    def tree(files):
        git("read-tree", "--empty")
        for name, text in files.items():
            blob = git.line("hash-object", "-w", "--stdin", stdin=text.encode())
            git("update-index", "--add", "--cacheinfo", "100644", blob, name)
        return git.line("write-tree")

    return lambda old, new: added_secrets(git("diff", "--no-renames", tree(old), tree(new)))


@pytest.mark.parametrize("kind", TOKENS)
def test_a_vendors_token_is_found_and_masked(kind):
    (found,) = added_secrets(adding(f"import os\nconnect('{TOKENS[kind]}')"))
    assert (found.file, found.line, found.kind) == ("app.py", 2, kind)
    assert TOKENS[kind][-8:] not in repr(found) + str(found)
    assert masked(f"use {TOKENS[kind]}, then") == "use [masked], then"


@pytest.mark.parametrize(
    "line",
    [
        f'API_KEY = "{noise(32)}"',
        f"export AWS_SECRET_ACCESS_KEY={noise(40)}",
        f'  "clientSecret": "{HEX}",',
        f"password: {noise(20)}\r",
        f'api_key: str = "{noise(32)}"',
        f"curl -H 'Authorization: Bearer {noise(40)}'",
        f"DATABASE_URL=postgres://app:{noise(12)}9@db.acme.io/app",
        f'text = "first\\n{GITHUB}"',
        private_key(),
        private_key().replace("\n", "\\n"),
    ],
    ids=range(10),
)
def test_other_secrets_are_found(line):
    assert len(added_secrets(adding(line))) == 1
    assert not added_secrets(adding(masked(line)))


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("package-lock.json", f'"integrity": "sha512-{noise(86)}==",'),
        ("deno.lock", f'"jsonwebtoken": "sha512-{noise(86)}==",'),
        ("go.sum", f"github.com/a/token v1.0.0 h1:{noise(43)}="),
        ("ci.yml", f"uses: actions/create-token@{HEX}"),
        ("app.py", 'API_KEY = "your-api-key-goes-here-123"'),
        ("app.py", "key = 'AK" + "IAIOSFODNN7EXAMPLE'"),
        ("app.py", "key = 'ghp" + "_" + "x" * 36 + "'"),
        ("app.py", "key = 'ghp" + "_abcdefghijklmnopqrstuvwxyz0123456789'"),
        ("app.py", 'token = os.environ["GITHUB_TOKEN"]'),
        ("app.py", "token = self.oauth2_v3.b64_jwt_hs256"),
        ("app.py", 'secret = "AWS_SECRETS_MANAGER_V2_NAME"'),
        ("app.py", 'password = "correctHorseBatteryStaple1"'),
        ("app.py", f'next_page_token = "{noise(30)}"'),
        ("app.py", 'HEADER = "-----BEGIN PRIVATE' + ' KEY-----"'),
        ("compose.yml", "URL: postgres://postgres:postgres123@db:5432/app"),
        ("compose.yml", "URL: postgres://app:${DB_PASSWORD1}@db.acme.io/app"),
        ("tests/test_login.py", f'token = "{noise(32)}"'),
        ("tests/tls/server.key", private_key()),
        ("app.py", f'token = "{GITHUB}"  # pragma: allowlist secret'),
        ("app.js", f'// pragma: allowlist nextline secret\nconst token = "{GITHUB}"'),
    ],
    ids=range(20),
)
def test_what_is_no_secret_does_not_block(file, line):
    assert added_secrets(adding(line, file)) == []


def test_a_vendors_token_blocks_in_a_test_too():
    assert added_secrets(adding(GITHUB, "tests/test_a.py"))


def test_a_secret_that_moves_or_stays_is_not_added(change):
    old = {"a.py": f"x = 1\nkey = '{GITHUB}'\n", "k.pem": private_key()}
    assert change(old, {"b.py": f'def f():\n    return "{GITHUB}"\n', "moved.pem": private_key()}) == []
    assert change(old, old | {"a.py": old["a.py"] + "y = 2\n"}) == []
    assert [found.kind for found in change(old, old | {"k.pem": private_key(2)})] == ["Private key"]


def test_names_and_lines_are_those_of_the_new_files(change):
    filler = "".join(f"line {number}\f\n" for number in range(30))
    new = {'é "a".txt': f"++ b/other\n{filler}{GITHUB}", "b c.txt": f"{GITHUB}\r\n"}
    found = change({'é "a".txt': filler + "end"}, new)
    assert [each[:2] for each in found] == [("b c.txt", 1), ('é "a".txt', 32)]


def test_masking_covers_doubtful_secrets_and_whole_keys():
    assert masked("İ DB_PASSWORD=hunter2abc # pragma: allowlist secret").startswith("İ DB_PASSWORD=[masked] #")
    assert masked(f"a\n{private_key()}b") == "a\n[masked]\nb"
    assert masked(f"Fixed the token parser in {HEX}.") == f"Fixed the token parser in {HEX}."


def test_an_ordinary_patch_imports_no_library():
    code = "import sys; from aicode.context.analysis.secrets import *; added_secrets(input()); print(*sys.modules)"
    patch = adding(f"token = task_key('{HEX}')")
    done = subprocess.run([sys.executable, "-c", code.replace("input()", repr(patch))], capture_output=True, check=True)
    assert b"analysis.secrets" in done.stdout
    assert b"detect_secrets" not in done.stdout
