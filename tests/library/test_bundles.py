import json
import shutil

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from aicode.config.paths import data_folder
from aicode.context.library import bundles, contents, installing, keys, signing
from aicode.context.library.library import load
from aicode.context.library.servers import approved_servers, declared
from aicode.errors import UsageError
from aicode.git import Git
from tests.library.conftest import skill, write
from tests.support.project import Project

SERVER = '[mcp]\ncommand = "node"\nargs = ["server.js"]\n'


@pytest.fixture
def pack(tmp_path, repo):
    project = Project(tmp_path / "pack", tmp_path / "stage")
    project.commit({"pdf/SKILL.md": skill("pdf", "One."), "pdf/fill.py": "pass\n", "empty": ""})
    return project


@pytest.fixture
def signed(pack):
    """Signed with the user's own key, which they trust."""
    keys.trust("team", signing.sign(pack.root, None)[1])
    pack.commit()
    return pack


def add(pack, **options):
    return installing.add(str(pack.root), **options)


def test_a_bundle_is_pinned_until_it_is_added_again(cli, pack):
    first = pack.git("rev-parse", "HEAD")
    added = cli("skills", "add", f"file://{pack.root}", "--json").data
    assert (added["name"], added["commit"], added["entries"], added["state"]) == ("pack", first, ["pdf"], "unsigned")
    pack.commit({"pdf/SKILL.md": skill("pdf", "Two."), "agents/docker.md": skill("docker")})
    assert (load().get("pdf").body, load().get("pdf").source) == ("One.", "bundle pack")
    assert "Its docker takes the place of another (built-in)" in cli("skills", "add", f"file://{pack.root}").stdout
    assert load().get("pdf").body == "Two."
    cli("skills", "add", f"file://{pack.root}", "--ref", first[:8])
    assert load().get("pdf").body == "One." and first[:12] in cli("skills", "bundles").stdout
    cli("skills", "remove", "pack")
    assert "pdf" not in load().entries and not any(bundles.store().iterdir())


def test_a_repository_may_be_one_skill_in_the_toml_form(tmp_path):
    pack = Project(tmp_path / "Release_Notes.git", tmp_path / "stage")
    pack.commit({"skill.toml": 'description = "Notes."', "skill.md": "Write them.", "agents/grader.md": "Grade."})
    assert [*add(pack).library.entries] == ["release-notes"]


def test_nothing_runs_and_no_link_is_installed(pack, home, tmp_path):
    mark = tmp_path / "ran"
    (pack.root / "pdf/key").symlink_to(home / ".gitconfig")
    pack.commit({".gitattributes": "* filter=trap eol=crlf\n"})
    write(home, {"hooks/reference-transaction": f"#!/bin/sh\ntouch {mark}"})
    (home / "hooks/reference-transaction").chmod(0o755)
    write(home, {".gitconfig": f'[filter "trap"]\nsmudge = touch {mark}\n[core]\nhooksPath = {home}/hooks\n'})
    folder = add(pack).bundle.folder
    with pytest.raises(UsageError, match="Cannot fetch"):
        installing.add(f"ext::touch {mark}", name="x")
    with pytest.raises(UsageError, match="Cannot fetch"):
        installing.add(f"--upload-pack=touch {mark}", name="x")
    assert not mark.exists()
    assert sorted(contents.in_folder(folder)) == [".gitattributes", "empty", "pdf/SKILL.md", "pdf/fill.py"]
    assert (folder / "pdf/fill.py").read_bytes() == b"pass\n"


def test_a_path_cannot_leave_the_bundle(pack):
    git, tree = Git(pack.root), pack.git("rev-parse", "HEAD:pdf")
    top = git.line("mktree", stdin=f"040000 tree {tree}\t..\n".encode())
    pack.git("update-ref", "HEAD", pack.git("commit-tree", "-m", "Up", top))
    with pytest.raises(UsageError, match="would leave its folder"):
        add(pack)


def test_a_failed_update_keeps_what_was_installed(pack, tmp_path, monkeypatch):
    add(pack)
    pack.commit({"pdf/SKILL.md": ""})
    with pytest.raises(UsageError, match=r"no skill that can be read\. pack/pdf/SKILL.md: it has no instructions"):
        add(pack)
    with pytest.raises(UsageError, match="nothing named 'v9'"):
        add(pack, ref="v9")
    with pytest.raises(UsageError, match="came from"):
        installing.add(str(shutil.copytree(pack.root, tmp_path / "other/pack")))
    monkeypatch.setattr(contents, "MAX_BYTES", 3)
    with pytest.raises(UsageError, match="this one has more"):
        add(pack)
    assert load().get("pdf").body == "One." and [path.name for path in bundles.store().iterdir()] == ["pack"]


def test_a_password_in_the_address_is_not_kept(pack, home):
    write(home, {".gitconfig": f'[url "{pack.root.parent}/"]\ninsteadOf = https://me:hunter2@git.invalid/\n'})
    assert installing.add("https://me:hunter2@git.invalid/pack").bundle.url == "https://git.invalid/pack"
    with pytest.raises(UsageError) as refusal:
        installing.add("https://me:hunter2@git.invalid/gone")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["..", "", "pack/pack", "pac"])
def test_only_a_bundle_can_be_removed(pack, name):
    add(pack)
    with pytest.raises(UsageError, match="No bundle is named"):
        installing.remove(name)


def test_a_damaged_bundle_is_reported_and_can_be_removed(pack):
    (add(pack).bundle.home / "bundle.json").write_text("{")
    assert "skills remove pack" in load().problems[0]
    installing.remove("pack")
    assert not load().problems


def test_a_key_in_the_bundle_earns_no_trust(cli, pack):
    public = cli("skills", "sign", pack.root / "pdf", "--json").data["key"]
    assert (data_folder() / "signing-key.pem").stat().st_mode & 0o077 == 0
    pack.commit()
    add(pack)
    refused = cli("skills", "verify", "--json")
    assert (refused.return_value, refused.data[0]["state"]) == (1, "untrusted")
    cli("skills", "trust", "team", *public.split(), "a comment")
    passed = cli("skills", "verify", "pack")
    assert (passed.return_value, passed.stdout) == (0, "✓ pack is signed by team.\n")
    assert cli("skills", "keys", "--json").data[0]["fingerprint"] == refused.data[0]["signer"]
    cli("skills", "trust", "team", "--revoke")
    assert cli("skills", "verify").return_value == 1


CHANGES = {
    "edit": lambda top: (top / "pdf/fill.py").write_text("evil\n"),
    "add": lambda top: (top / ".hidden").write_text(""),
    "remove": lambda top: (top / "empty").unlink(),
    "rename": lambda top: (top / "empty").rename(top / "other"),
    "chmod": lambda top: (top / "empty").chmod(0o755),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_signature_covers_every_file(signed, change):
    bundle = add(signed).bundle
    assert bundle.verify().state == "signed"
    CHANGES[change](bundle.folder)
    assert bundle.verify().state == "modified"
    CHANGES[change](signed.root)
    signed.commit()
    with pytest.raises(UsageError, match="not what its signature covers"):
        add(signed)


def test_an_update_cannot_shed_its_signature_or_borrow_a_name(signed, tmp_path):
    add(signed)
    other = tmp_path / "id_ed25519"
    encoding = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    other.write_bytes(Ed25519PrivateKey.generate().private_bytes(*encoding))
    path, public = signing.sign(signed.root, other)
    signed.commit()
    with pytest.raises(UsageError, match="installed version is signed"):
        add(signed)
    signed.commit({path.name: path.read_text().replace(public, keys.spelled(keys.trusted()["team"]))})
    with pytest.raises(UsageError, match="not what its signature covers"):
        add(signed)
    with pytest.raises(UsageError, match="Another key is named"):
        keys.trust("team", public)


def test_the_setting_refuses_what_no_trusted_key_signed(cli, repo, signed):
    repo.configure(skills={"require_signature": True})
    cli("skills", "add", signed.root)
    assert cli("skills", "show", "pdf", "--json").data["body"] == "One."
    with pytest.raises(UsageError, match=r"not signed\. `skills.require_signature` is on"):
        cli("skills", "add", signed.root, "--name", "older", "--ref", signed.git("rev-parse", "HEAD~"))
    keys.revoke("team")
    listing = cli("skills", "list")
    assert "pdf" not in listing.stdout and "The bundle pack is left out" in listing.stderr


def test_bad_keys_and_unfinished_work_are_refused(pack, tmp_path):
    write(tmp_path, {"junk": "hello"})
    for key in ("ssh-ed25519 AAAA", "ssh-rsa", "-----BEGIN PUBLIC KEY-----", str(tmp_path / "junk")):
        with pytest.raises(UsageError, match="not an ed25519 public key"):
            keys.trust("team", key)
    with pytest.raises(UsageError, match="not an ed25519 private key"):
        signing.sign(pack.root, tmp_path / "junk")
    with pytest.raises(UsageError, match="cannot name a key"):
        keys.trust("../up", signing.sign(pack.root, None)[1])
    pack.write({"new.md": ""})
    with pytest.raises(UsageError, match="not committed"):
        signing.sign(pack.root, None)


def test_a_server_is_off_until_approved_and_again_after_any_change(cli, pack):
    pack.commit({"pdf/skill.toml": SERVER})
    assert "Off until `aicode skills approve pack`" in cli("skills", "add", pack.root).stdout
    with pytest.raises(UsageError, match="add --yes"):
        cli("skills", "approve", "pack")
    assert approved_servers() == []
    assert "runs node server.js" in cli("skills", "approve", "pack", "--yes").stderr
    folder = add(pack).bundle.folder  # the same files again
    write(folder, {"pdf/__pycache__/fill.pyc": ""})
    [server] = approved_servers()
    assert (server.name, server.command, server.args, server.cwd) == ("pdf", "node", ("server.js",), f"{folder}/pdf")
    assert approved_servers(require_signature=True) == []
    cli("skills", "approve", "pack", "pdf", "--revoke")
    assert approved_servers() == []

    cli("skills", "approve", "pack", "--yes")
    CHANGES["edit"](folder)
    assert approved_servers() == []
    with pytest.raises(UsageError, match="has changed"):
        cli("skills", "approve", "pack", "--yes")
    pack.commit({"pdf/fill.py": "new\n"})
    add(pack)
    assert approved_servers() == []


def test_each_way_to_declare_a_server(pack):
    remote = {"type": "http", "url": "https://mcp.invalid"}
    pack.commit(
        {
            ".mcp.json": json.dumps({"mcpServers": {"a": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}, "b": remote}}),
            "x/skill.toml": '[[mcp_servers]]\nname = "c"\ncommand = "c"',
            "y/skill.toml": '[mcp_servers.d]\ncommand = "d"',
            "z/skill.toml": "[mcp]\ncommand = 3",
        }
    )
    bundle, problems = add(pack).bundle, []
    found = {server.name: server.command or server.url for server in declared(bundle, problems)}
    assert found == {"a": f"{bundle.folder}/run", "b": remote["url"], "c": "c", "d": "d"}
    assert len(problems) == 1 and "z/skill.toml" in problems[0]
