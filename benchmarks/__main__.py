"""Prints the figures of the named benchmarks, or of all. Exits 1 if one misses its target."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Callable

import benchmarks
from benchmarks.common import Figure


def _benchmarks() -> dict[str, Callable[[], list[Figure]]]:
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"]
    modules = {name: importlib.import_module(f"benchmarks.{name}") for name in names}
    return {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}


def _row(name: str, figure: Figure) -> list[str]:
    def amount(value: float) -> str:
        digits = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{digits} {figure.unit}".strip()

    beside = f"{figure.beside[0]}: {amount(figure.beside[1])}" if figure.beside else ""
    bounds = {"≥": figure.at_least, "≤": figure.at_most}
    target = ", ".join(f"{sign} {amount(bound)}" for sign, bound in bounds.items() if bound is not None)
    return [name, figure.what, amount(figure.value), beside, target, target and ("met" if figure.met else "MISSED")]


def main() -> int:
    known = _benchmarks()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help=", ".join(known))
    names = parser.parse_args().names or list(known)
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark '{unknown[0]}'. Choose from: {', '.join(known)}")
    figures = []
    for name in names:
        print(f"Measuring {name}…", file=sys.stderr)
        figures += [(name, figure) for figure in known[name]()]
    rows = [["Benchmark", "What", "Measured", "Beside", "Target", ""], *(_row(*pair) for pair in figures)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    return 0 if all(figure.met for _, figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
