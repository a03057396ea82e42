"""What Dockerfiles, Compose files and pipelines have in common."""

import re

SECRET_NAME = re.compile(r"(?i)(^|_)(PASSWORD|PASSWD|PASS|SECRET|TOKEN|(API|SECRET|ACCESS|PRIVATE)_?KEY)$")
PIPED_TO_SHELL = re.compile(r"\b(curl|wget)\b[^|;&\n]{1,500}\|\s*(sudo\s+(-\w+\s+)*)?(ba|z|da)?sh\b")


def is_floating(image: str) -> bool:
    """Whether it names whichever version is newest."""
    if image == "scratch" or "$" in image or "@sha256:" in image:
        return False
    return image.rpartition("/")[2].partition(":")[2] in ("", "latest")
