"""Any sequence of edits, renames and deletions ends in the graph of a clean scan."""

import random
import re

import pytest

from tests.graph.folder import clean, current

# Files that lean on one another in each way that the resolver follows. Each «a|b» is chosen anew by an edit.
PROJECTS = {
    "python": {
        "base.py": "class Base:\n def run(self): self.step(), self.extra()\n def «step|step|other»(self): ...",
        "child.py": "from «base|base|p.base» import Base\nclass Child(«Base|Base|object»):\n def «step|extra»(s): ...",
        "deep.py": "import child\nclass Deep(«child.Child|dict»):\n def «step|extra|other»(self): ...",
        "p/__init__.py": "«from base import *|from .base import *|from child import Child as Base|»",
        "p/base.py": "class «Base|Gone»:\n def step(self): ...",
        "ping.py": "import pong, base\ndef ping(): return pong.pong() or «base.Base()|None»\nping().step()",
        "pong.py": "import ping, deep\ndef pong(): return ping.ping() or «deep.Deep()|None»\npong().step()",
        "given.py": "def take(it): «it.step()|on(it)»\ndef on(it): it.step()\nclass Has:\n def __init__(s,a):a.run()",
        "held.py": "import given, base\nclass Sub(«given.Has|object»): ...\nSub(base.Base())",
        "mixed.py": "import base\nclass Mix:\n def «step|other»(s): ...\nclass B(«Mix, base.Base|base.Base, Mix»): ...",
        "local.py": "def make():\n «class f: ...|»\n def f(): ...\n return f",
        "user.py": "from p import *\nimport given, ns.inner\nBase().step()\n«given.take(Base())|»\nns.inner.f()",
        "ns/inner.py": "import local\ndef «f|g»(): local.make()()",
        "conftest.py": "import p\n@fixture\ndef «made|other»(): return p.Base()",
        "test_it.py": "def test_it(made): made.step()",
    },
    "typescript": {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["«lib|.»/*"]}}}',
        "lib/package.json": '{"name": "«lib|other»"}',
        "lib/index.ts": "«export * from './a';|export * from '../a';|export { f } from './a';»",
        "lib/a.ts": "«export|» class A<T> { get(): T {} }\nexport function «f|g»(): A<«B|A»> {}\nclass B { m() {} }",
        "a.ts": "import { A } from 'lib';\nexport class C extends «A|Object» { get() {} }\nexport function f(): C {}",
        "main.ts": "import { f } from '«lib|@/a»';\nf().get().m();",
    },
    "compiled": {
        "go.mod": "module «m|m|other»",
        "p/a.go": "package p\ntype «T|U» struct{}\nfunc F() «T|T|int» {}",
        "p/b.go": "package p\nfunc (t T) «M|N»() { F() }",
        "p/i.go": "package p\ntype I interface { M(); «|Z()|J» }\nfunc G(i I) { i.M() }",
        "p/j.go": "package p\ntype J interface { «Z()|» }\ntype W struct { «T|T; J|» }\n«func (w W) Z() {}|»",
        "main.go": 'package main\nimport "m/p"\nfunc main() { p.F().M() }',
        "a.h": '«#include "b.h"|»',
        "p/b.h": '#include "a.h"\nvoid «f|g»(void);',
        "a.c": "«static|» void f(void) {}",
        "main.c": '#include "a.h"\nint main() { f(); }',
        "lib.rs": "mod a; mod b;\n«use a::*;|»\nfn f(t: &dyn Trait, s: a::S) { t.m(); s.m(); }",
        "a.rs": "pub trait Trait { fn m(&self); }\npub struct «S|Z»;",
        "b.rs": "use crate::a::*;\nimpl «Trait for|» S { fn «m|n»(&self) {} }",
    },
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", PROJECTS)
def test_any_history_ends_in_the_graph_of_a_clean_scan(folder, name, seed):
    project, chance = PROJECTS[name], random.Random(seed)

    def version(path):
        return re.sub("«(.*?)»", lambda found: chance.choice(found[1].split("|")), project[path])

    folder.scan({path: version(path) for path in project})
    seen = set()
    for _ in range(60):
        for path in chance.sample(list(project), chance.choice([1, 1, 2])):
            file, luck = folder.root / path, chance.random()
            if luck < 0.8 or not file.exists():
                folder.write({path: version(path)})
            elif luck < 0.9:
                file.unlink()
            else:
                file.replace(file.with_stem(chance.choice(["a", "base", "inner"])))
        folder.scan()
        assert current(folder.graph) == clean(folder.root)
        seen.add(frozenset(folder.edges()))
    assert len(seen) > 2
