"""Ignore files, in git's syntax. Each becomes two regular expressions, since every query tests every path."""

import re
from functools import lru_cache

_TOKEN = re.compile(r"(?:^|(?<=/))\*\*/|(?<=/)\*\*$|\*+|\?|\[[!^]?\]?[^\]]*\]|\\?.")


class Rules:
    def __init__(self, text: str) -> None:
        by_name: list[str] = []
        by_path: list[str] = []
        for number, line in enumerate(text.splitlines()):
            line = re.sub(r"(?<!\\) +$", "", line)
            glob = line.removeprefix("!").removesuffix("/")
            if glob and not line.startswith("#"):
                pattern = "".join(map(_translate, _TOKEN.findall(glob.removeprefix("/"))))
                verdict = f"(?P<{'keep' if line[0] == '!' else 'drop'}{number:08}>)"
                rule = pattern + ("/" if line.endswith("/") else "/?") + r"\Z" + verdict
                (by_path if "/" in glob else by_name).append(rule)
        self._by_name, self._by_path = (re.compile("|".join(rules[::-1]) or "(?!)") for rules in (by_name, by_path))

    def ignores(self, path: str, name: str) -> bool | None:
        """None if no rule matches. A folder's path and name end with a slash."""
        by_name, by_path = self._by_name.match(name), self._by_path.match(path)
        if not (by_name or by_path):
            return None
        verdicts = [found.lastgroup or "" for found in (by_name, by_path) if found]
        return max(verdicts, key=lambda verdict: verdict[4:]).startswith("drop")


rules_for = lru_cache(maxsize=1024)(Rules)


def _translate(token: str) -> str:
    if token == "**/":
        return "(?:[^/]+/)*"
    if token.startswith("*"):
        return "[^/]*" if token != "**" else ".+"
    if token == "?":
        return "[^/]"
    if token.startswith("[") and len(token) > 2:
        negated = token[1] in "!^"
        members = re.findall(r"(.)(?:-(.))?", token[1 + negated : -1])
        ranges = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in members)
        return f"[{'^/' if negated else ''}{ranges}]"
    return re.escape(token[-1])
