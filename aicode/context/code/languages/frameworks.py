"""Tells frameworks by what the code imports."""

import re
from collections.abc import Iterable

_FRAMEWORKS = {
    "Django": "django", "Flask": "flask", "FastAPI": "fastapi", "SQLAlchemy": "sqlalchemy", "Pydantic": "pydantic",
    "Celery": "celery", "Click": "click", "Textual": "textual", "PyTorch": "torch", "TensorFlow": "tensorflow",
    "pytest": "pytest", "React": "react", "Next.js": "next", "Vue": "vue", "Svelte": "svelte", "Angular": "@angular",
    "Express": "express", "NestJS": "@nestjs", "Jest": "@jest", "Vitest": "vitest", "Gin": "github.com/gin-gonic/gin",
    "Echo": "github.com/labstack/echo", "Cobra": "github.com/spf13/cobra", "gRPC": "google.golang.org/grpc",
    "Tokio": "tokio", "Actix": "actix_web", "Axum": "axum", "Serde": "serde", "Spring": "org.springframework",
    "JUnit": "org.junit", "Boost": "boost", "GoogleTest": "gtest", "Qt": "QtCore",
}  # fmt: skip
_BY_MODULE = {module: name for name, module in _FRAMEWORKS.items()}
_MODULE = re.compile(f"({'|'.join(map(re.escape, _BY_MODULE))})(?:[./:]|$)")


def frameworks_in(modules: Iterable[str]) -> str:
    """Their names, with commas between."""
    return ",".join(sorted({_BY_MODULE[found[1]] for module in modules if (found := _MODULE.match(module))}))
