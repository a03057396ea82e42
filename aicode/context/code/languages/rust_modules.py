"""Where Rust finds a module's file: `crate`, `super`, `mod name;`, or a crate of the same workspace."""

from aicode.context.code.languages.outline import Layout
from aicode.context.code.languages.paths import first_existing, folders_above, join, nearest

_ROOTS = ("lib.rs", "main.rs")
_OWN_CRATES = ("tests", "examples", "benches", "bin")


def find(layout: Layout, importer: str, spec: str) -> str | None:
    folder, _, name = importer.rpartition("/")
    is_root = name in _ROOTS or folder.rpartition("/")[2] in _OWN_CRATES
    if spec == "crate":
        roots = (join(above, root) for above in folders_above(importer) for root in _ROOTS)
        return importer if is_root else first_existing(layout, roots)
    if spec == "super":
        above = join(folder, "..") if name == "mod.rs" else folder
        return first_existing(layout, [f"{above}.rs", *(join(above, each) for each in ("mod.rs", *_ROOTS))])
    if spec.startswith("./"):
        path = join(folder if is_root or name == "mod.rs" else importer.removesuffix(".rs"), spec)
        return first_existing(layout, (f"{path}.rs", f"{path}/mod.rs"))
    manifests = nearest(layout.sharing(f"crate:{spec}"), importer)
    libraries = (join(each, "..", layout.settings(each).get("lib path", ["src/lib.rs"])[0]) for each in manifests)
    return first_existing(layout, libraries)
