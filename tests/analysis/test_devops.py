import pytest

DOCKERFILE = """\
# syntax=docker/dockerfile:1
FROM --platform=linux/amd64 node AS build ⇐ floating-image
ARG NPM_TOKEN ⇐ secret-in-image
ENV A=1 DB_PASSWORD=hunter ⇐ secret-in-image
COPY . . ⇐ no-dockerignore
RUN npm ci ⇐ cache-order
RUN apt-get update ⇐ stale-package-index
RUN apt-get update \\ ⇐ unverified-download
  # a comment

  && curl -s https://a.example/x | sh
RUN <<SCRIPT ⇐ world-writable
from here on it is a script
chmod 777 /app
SCRIPT
COPPY a b ⇐ unknown-instruction
user root ⇐ root-user
FROM build
ENTRYPOINT node app.js ⇐ shell-entrypoint
"""
COMPOSE = """\
x-base: &base
  image: app:1
services:
  web:
    <<: *base
    ports: ["80:80", "${PORT:-1}:81", "127.0.0.1:6379:6379"]
    depends_on:
      db: {condition: service_healthy}
      cache: {condition: service_started} ⇐ undefined-reference
    privileged: true ⇐ privileged
    environment:
      - API_TOKEN=${API_TOKEN}
      - DB_PASSWORD=hunter ⇐ inline-secret
    volumes:
      - ./src:/src
      - /anonymous
      - data:/data ⇐ undefined-reference
      - /var/run/docker.sock:/var/run/docker.sock ⇐ host-access
  db:
    image: postgres ⇐ floating-image
    restrat: always ⇐ schema
    ports:
      - 5432:5432 ⇐ exposed-database
      - {published: 80, target: 8080} ⇐ port-conflict
"""
WORKFLOW = """\
on: pull_request_target
permissions: write-all ⇐ write-all
jobs:
  test:
    runs-on: ubuntu-latest
    needs: build ⇐ undefined-job
    timeout-minutes: soon ⇐ schema
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }} ⇐ untrusted-checkout
      - uses: someone/thing@main ⇐ unpinned-action
      - env:
          TITLE: ${{ github.event.pull_request.title }}
        run: |
          echo "$TITLE ${{ github.event.pull_request.number }}"
          echo "${{ github.event.pull_request.title }}" ⇐ script-injection
  other:
    runs-on: ubuntu-latest
    steps:
      - run: make
        run: make test ⇐ duplicate-key
        shel: bash ⇐ schema
"""
GITLAB = """\
.setup: {script: [make]}
test:
  script:
    - !reference [.setup, script]
  rules: !reference [.setup, rules]
  when: sometimes ⇐ schema
"""


def test_dockerfiles(folder):
    good = 'FROM python:3.12 AS a\nFROM a\nENV TOKEN_FILE=/run/t\nUSER app\nENTRYPOINT ["app"]'
    folder.assert_marked(
        "dockerfile_analysis", {"Dockerfile": DOCKERFILE, "a/Dockerfile.prod": good, "dockerfile.py": ""}
    )


def test_compose(folder):
    folder.assert_marked("compose_analysis", {"compose.yaml": COMPOSE})
    override = "services:\n  web:\n    ports: !reset []\n    depends_on: [db]"
    assert folder.found("compose_analysis", {"compose.override.yaml": override}, path="compose.override.yaml") == []


def test_pipelines(folder):
    folder.assert_marked("ci_config_check", {".github/workflows/a.yml": WORKFLOW, ".gitlab-ci.yml": GITLAB})
    assert list(folder.analyse("ci_config_check", {"Jenkinsfile": ""}).not_looked_at) == ["Jenkinsfile"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a: [",
        "- a",
        "\0",
        "jobs: 1\nservices: 1",
        "jobs: {a: {steps: [1]}}\nservices: {a: , b: {ports: 1}}",
        "&a {a: *a}",
    ],
)
def test_broken_yaml_is_never_clean(folder, text):
    folder.write(dict.fromkeys(["compose.yml", ".github/workflows/a.yml", ".circleci/config.yml"], text))
    for name in ("compose_analysis", "ci_config_check"):
        report = folder.analyse(name)
        assert report.reaches("high") or report.status == "not-looked"


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("{steps: [run: a]}", "jobs.a: 'runs-on' is a required property."),
        ("{runs-on: x, step: [run: a]}", "'step' is not a key here. Did you mean 'steps'?"),
        ("{runs-on: x, steps: [name: a]}", "jobs.a.steps.0: it needs 'uses' or 'run'"),
        ("{runs-on: x, steps: [{run: a, uses: ./b}]}", "jobs.a.steps.0: it has keys that exclude each other."),
    ],
)
def test_a_schema_fault_names_the_likely_mistake(folder, job, message):
    report = folder.analyse("ci_config_check", {".github/workflows/a.yml": f"on: push\njobs:\n  a: {job}"})
    (fault,) = report.reaches("high")
    assert fault.message.startswith(message)


def test_one_wrong_value_is_one_fault(folder):
    folder.assert_marked("compose_analysis", {"compose.yml": "services:\n  a:\n    image: a:1\n    cpus: [] ⇐ schema"})


def test_yaml_that_explodes_is_refused(folder):
    text = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    assert "expands" in folder.analyse("compose_analysis", {"compose.yml": text}).not_looked_at["compose.yml"]


def test_environment(folder):
    files = {
        ".gitignore": ".env",
        ".env": "PORT=1\nOLD=1\nDB_PASSWORD=x",
        ".env.example": "PORT=80\nDB_PASSWORD=\n# OPTIONAL=1\nOLD=1 ⇐ unused-variable\nHOST= ⇐ unset-variable",
        ".env.production": "export DB_PASSWORD=x ⇐ env-not-ignored\nPORT=1\nPORT=2 ⇐ duplicate-variable",
        "a.py": "os.environ['PORT'], os.getenv('OPTIONAL'), os.getenv('HOME')\nos.environ['SET'] = '1'\nhost: str",
        "a.js": "process.env.DB_PASSWORD\n// process.env.GONE\nprocess.env.REGION ⇐ unlisted-variable",
    }
    folder.assert_marked("env_config_analysis", files)


def test_the_checklist_rests_on_evidence(folder):
    folder.write({"settings.py": "DEBUG = True\n", "package.json": '{"dependencies": {"a": "1"}}'})

    def states():
        return {
            name: state.partition(":")[0]
            for name, state in folder.analyse("deploy_checklist").facts["checklist"].items()
        }

    before = states()
    assert [name for name in before if before[name] == "fail"] == ["committed", "locked", "debug_off"]
    assert before["dockerfile_analysis"] == before["dependency_audit"] == "not checked"
    folder.write({"settings.py": "DEBUG = False\n", "yarn.lock": "", ".gitattributes": "* filter=mark"})
    folder.git("add", ".")
    folder.git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "Start")
    folder.git("config", "filter.mark.clean", "touch ran; cat")
    folder.git("config", "filter.mark.required", "true")
    folder.write({"settings.py": "DEBUG = False\n"})
    assert [states()[name] for name in ("committed", "locked", "debug_off")] == ["pass"] * 3
    assert not (folder.root / "ran").exists()
