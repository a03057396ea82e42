"""Faults in Compose files."""

import re
from collections import Counter
from posixpath import dirname
from typing import Any

from aicode.context.analysis.devops.documents import LARGEST_YAML, Document, entries, mapping
from aicode.context.analysis.devops.images import SECRET_NAME, is_floating
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report

COMPOSE_FILES = r"(^|/)(docker-)?compose([.-][\w.-]+)?\.ya?ml$"
_DATA_PORTS = {"5432": "PostgreSQL", "3306": "MySQL", "6379": "Redis", "27017": "MongoDB", "9200": "Elasticsearch"}


def compose_analysis(project: Project, path: Scope = ".") -> Report:
    """Schema errors, broken references and risky settings in Compose files."""
    report = Report()
    folders = Counter(map(dirname, project.files(".", Report(), COMPOSE_FILES)))
    for file in project.files(path, report, COMPOSE_FILES):
        with report.looking(file):
            document = Document(file, project.text(file, LARGEST_YAML), report)
            document.check("compose-spec")
            services = {name: mapping(each) for name, each in mapping(document.data.get("services")).items()}
            published: dict[tuple[str, ...], str] = {}
            for name, service in services.items():
                _risks(document, name, service)
                _ports(document, name, service, published)
                if folders[dirname(file)] == 1 and "include" not in document.data:  # or another file may define them
                    _references(document, name, service)
    return report.done("There is no Compose file here.")


def _risks(document: Document, name: str, service: dict[str, Any]) -> None:
    at = "services", name
    if isinstance(image := service.get("image"), str) and "build" not in service and is_floating(image):
        document.add((*at, "image"), "floating-image", "low", f"{image} names no version.")
    if service.get("privileged") is True:
        document.add((*at, "privileged"), "privileged", "high", f"{name} has root's power over the host.")
    for key in ("network_mode", "pid", "ipc"):
        if service.get(key) == "host":
            document.add(
                (*at, key), "host-namespace", "medium", f"{name} shares the host's {key.split('_')[0]} namespace."
            )
    for index, capability in entries(service.get("cap_add")):
        if capability in ("ALL", "SYS_ADMIN"):
            document.add((*at, "cap_add", index), "privileged", "high", f"{name} is given {capability}.")
    for index, volume in entries(service.get("volumes")):
        if (source := _source(volume)).endswith("docker.sock") or source == "/":
            document.add(
                (*at, "volumes", index), "host-access", "high", f"{name} reaches all of the host through {source}."
            )
    for index, entry in entries(service.get("environment")):
        key, _, value = str(entry).partition("=") if isinstance(index, int) else (index, "", entry)
        if SECRET_NAME.search(key) and value and not re.match(r"(?i).*\$|/|true$|false$", str(value)):
            document.add(
                (*at, "environment", index), "inline-secret", "medium", f"{key} of {name} is written in the file."
            )


def _source(volume: Any) -> str:
    if isinstance(volume, dict):
        return str(volume.get("source", ""))
    return str(volume).partition(":")[0] if ":" in str(volume) else ""


def _ports(document: Document, name: str, service: dict[str, Any], published: dict[tuple[str, ...], str]) -> None:
    for index, port in entries(service.get("ports")):
        if isinstance(port, dict):
            port = "{}:{}:{}/{}".format(*(port.get(key, "") for key in ("host_ip", "published", "target", "protocol")))
        ports, _, protocol = re.sub(r"\$\{[^}]*\}", "$", str(port)).partition("/")
        address, outer, inner = ["", "", *ports.rsplit(":", 2)][-3:]
        place = "services", name, "ports", index
        if inner in _DATA_PORTS and address in ("", "0.0.0.0"):
            message = f"{_DATA_PORTS[inner]} is open on every interface. Put 127.0.0.1: before the port."
            document.add(place, "exposed-database", "medium", message)
        is_fixed = outer.isdigit() and "profiles" not in service
        if is_fixed and (other := published.setdefault((address, outer, protocol or "tcp"), name)) != name:
            document.add(place, "port-conflict", "high", f"{name} and {other} both publish port {outer}.")


def _references(document: Document, name: str, service: dict[str, Any]) -> None:
    if not service.keys() & {"image", "build", "extends", "provider"}:
        document.add(("services", name), "no-image", "high", f"{name} has neither an image nor a build.")
    for key, section in {
        "depends_on": "services",
        "networks": "networks",
        "volumes": "volumes",
        "secrets": "secrets",
    }.items():
        for index, entry in entries(service.get(key)):
            is_mount = key == "volumes" or isinstance(entry, dict)
            target = index if isinstance(index, str) else _source(entry) if is_mount else str(entry)
            is_name = re.fullmatch(r"\w[\w.-]+", target) and mapping(entry).get("type") != "bind"
            if is_name and target not in ("default", *mapping(document.data.get(section))):
                message = f"{name} uses '{target}', which is not in `{section}`."
                document.add(("services", name, key, index), "undefined-reference", "high", message)
