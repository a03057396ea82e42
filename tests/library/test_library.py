import re
from collections import Counter

import pytest
from ruamel.yaml import YAML

from aicode.config.paths import user_config_folder
from aicode.context.library import frontmatter
from aicode.context.library.library import load
from aicode.context.library.places import supplied_files
from aicode.context.library.ranking import FITS, covers, rank
from aicode.errors import UsageError
from tests.library.conftest import skill, write


def users(files):
    write(user_config_folder() / "skills", files)
    return load()


def test_the_built_in_entries_are_short_and_meet_the_agent_skills_format():
    library = load()
    assert not library.problems
    assert Counter(entry.kind for entry in library.entries.values()) == {"specialist": 13, "skill": 24, "rule": 10}
    for entry in library.entries.values():
        fields = YAML(typ="safe").load(entry.path.read_text().split("---\n")[1])
        assert fields == frontmatter.read(entry.path)[0]
        assert fields.keys() == {"name", "description", "metadata"} and fields["name"] == entry.path.parent.name
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", fields["name"])
        assert all(isinstance(value, str) for value in fields["metadata"].values())
        assert len(entry.body) < 1000


def test_every_built_in_keyword_finds_its_entry():
    library = load()
    for entries in (library.specialists, library.of_kind("skill", "rule")):
        for entry in entries:
            for keyword in entry.keywords:
                assert entry in [match.entry for match in rank(entries, f"the {keyword}", least=FITS)], keyword


def test_the_nearest_wins_and_a_project_needs_trust(tmp_path):
    root = tmp_path / "project"
    assert users({"a/SKILL.md": skill("docker", "user")}).get("docker").body == "user"
    for place in (".claude/agents/x/docker.md", ".claude/skills/docker/SKILL.md", ".aicode/skills/d/SKILL.md"):
        write(root, {place: skill("docker", place)})
        assert load(root, trusted=True).get("@Docker").body == place
        assert load(root).get("docker").body == "user"
        assert root / place in supplied_files(root)
    write(root, {".aicode/project.md": "", ".aicode/CONVENTIONS.md": "", ".claude/skills/docker/notes.md": ""})
    assert len(supplied_files(root)) == 5


CLEAN = "---\nname: pdf\ndescription: Fills forms.\nmetadata:\n  globs: '*.pdf, forms/'\n---\n\nOne.\nTwo.\n"


@pytest.mark.parametrize(
    "files",
    [
        {"SKILL.md": CLEAN},
        {"SKILL.md": CLEAN.replace("\n", "\r")},
        {"skill.MD": "\ufeff" + CLEAN.replace("\n", "\r\n")},
        {"SKILL.md": "\n" + CLEAN.replace("---\n", "--- \n").replace("name: pdf", "Name: PDF # a comment")},
        {"SKILL.md": CLEAN.replace("Fills forms.", ">\n  Fills\n  forms.").replace("name: pdf", "name:")},
        {"SKILL.md": '---\ndescription: "Fills forms."\npaths:\n  - "*.pdf"\n  - forms/\nmetadata:\n---\nOne.\nTwo.'},
        {"SKILL.md": "---\ndescription: Fills forms.\nglobs: *.pdf, forms/\n---\nOne.\nTwo."},
        {"skill.toml": 'description = "Fills forms."\nglobs = ["*.pdf", "forms/"]', "skill.md": "One.\nTwo."},
        {"SKILL.toml": '[skill]\ndescription = "Fills forms."\nglobs = "*.pdf,forms/"\nprompts = ["One.\\nTwo."]'},
    ],
)
def test_a_skill_reads_the_same_however_it_is_saved(files):
    entry = users({f"pdf/{name}": text for name, text in files.items()}).get("pdf")
    assert (entry.description, entry.globs, entry.body) == ("Fills forms.", ("*.pdf", "forms/"), "One.\nTwo.")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("SKILL.md", "---\nname: x\nText", "never ends"),
        ("SKILL.md", "---\nname: x\ntags: [a\n---\nText", "not valid YAML"),
        ("SKILL.md", "---\n- a\n---\nText", "should be keys"),
        ("SKILL.md", "", "no instructions"),
        ("SKILL.md", skill("x", more="kind: rul\n"), "Did you mean 'rule'"),
        ("SKILL.md", skill("x", more="edits: maybe\n"), "true or false"),
        ("SKILL.md", skill("?!"), "no letter or digit"),
        ("SKILL.md", "é".encode("utf-16"), "not UTF-8"),
        ("SKILL.md", "x" * 300_000, "larger than the limit"),
        ("skill.toml", "name = ", "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_costs_only_its_own_entry(name, text, cause):
    library = users({f"bad/{name}": text, "good/SKILL.md": skill("good")})
    [problem] = library.problems
    assert f"bad/{name}" in problem and cause in problem
    assert library.get("good").source == "user"


@pytest.mark.parametrize(
    ("more", "edits"),
    [("", True), ("tools: Read, Grep\n", False), ("tools: [Read, Edit]\n", True), ("permissionMode: plan\n", False)],
)
def test_a_claude_agent_is_a_specialist(tmp_path, more, edits):
    write(tmp_path, {".claude/agents/a.md": skill("Tax Lawyer", description="Examples: user: VAT?", more=more)})
    entry = load(tmp_path, trusted=True).get("tax-lawyer")
    assert (entry.kind, entry.description, entry.edits) == ("specialist", "Examples: user: VAT?", edits)


def test_links_are_followed_to_a_skill_and_never_in_circles(tmp_path):
    write(tmp_path, {".agents/skills/pdf/SKILL.md": skill("pdf"), ".claude/skills/README.md": ""})
    for name, target in {"pdf": "../../.agents/skills/pdf", "up": "..", "loop": "loop", "gone": "nowhere"}.items():
        (tmp_path / ".claude/skills" / name).symlink_to(target)
    assert supplied_files(tmp_path) == [tmp_path / ".claude/skills/pdf/SKILL.md"]


def test_a_skill_with_only_a_description_needs_two_of_its_words():
    description = "Use when the user asks to reconcile invoices with a bank statement."
    files = {"a/SKILL.md": skill("books", description=description)}
    files["b/SKILL.md"] = skill("manual", description=description, more="disable-model-invocation: true\n")
    files["c/SKILL.md"] = skill("wordy", description=" ".join(f"topic{n}" for n in range(50)))
    skills = users(files).of_kind("skill")

    def chosen(task):
        return [match.entry.name for match in rank(skills, task, least=FITS)]

    assert chosen("Reconciling the invoice fails") == ["books"]
    assert (chosen("topic1 topic2"), chosen("topic1 topic2 topic3 topic4")) == ([], ["wordy"])
    assert chosen("The user asks for an invoice") == []


def test_a_rule_that_names_no_files_or_words_always_holds():
    rules = users({"a/SKILL.md": skill("house", more="kind: rule\n")}).of_kind("rule")
    assert [match.entry.name for match in rank(rules, "anything", least=FITS)] == ["house"]


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        ("src/**/*.{ts,tsx}, *.md", "src/a/b.tsx", True),
        ("src/**/*.{ts,tsx}", "web/src/b.ts", False),
        ("migrations/", "app/migrations/0001.py", True),
        ("migrations/", "app/migrations.py", False),
        ("./db/**", "db/x/y.sql", True),
    ],
)
def test_globs(globs, path, expected):
    assert covers(users({"a/SKILL.md": skill("a", more=f"globs: {globs}\n")}).get("a"), [path]) == expected


def test_list_and_show(cli):
    users({"a/SKILL.md": skill("mine", "Red \x1b[31m text"), "b/SKILL.md": ""})
    listing = cli("skills", "list", "--kind", "skill", "--json")
    assert {"mine": "user", "docker": "built-in"}.items() <= {e["name"]: e["source"] for e in listing.data}.items()
    assert len(listing.data) == 25 and "b/SKILL.md" in listing.stderr
    assert re.search(r"mine +skill +user +A skill", cli("skills", "list").stdout)
    assert r"Red \x1b[31m text" in cli("skills", "show", "mine").stdout
    with pytest.raises(UsageError, match="Did you mean react-components"):
        cli("skills", "show", "react")


def test_the_commands_use_a_projects_entries_only_as_they_were_trusted(cli, repo):
    repo.write({".aicode/skills/house/SKILL.md": skill("house")})
    assert "aicode trust" in cli("skills", "export", "codex").stderr
    assert not (repo.root / ".agents/skills/house").exists()
    cli("trust")
    assert cli("skills", "show", "house", "--json").data["source"] == "project"
    repo.write({".aicode/skills/house/SKILL.md": skill("house", "Changed.")})
    assert "house" not in cli("skills", "list").stdout
