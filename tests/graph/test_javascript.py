import json

import pytest


def test_imports_follow_re_exports_aliases_and_workspace_packages(folder):
    folder.scan(
        {
            "tsconfig.base.json": '{"compilerOptions": {"paths": {"@lib/*": ["./lib/*"],}}} // aliases',
            "app/tsconfig.json": json.dumps({"extends": "../tsconfig.base.json"}),
            "lib/index.ts": "export * from './a'; export * from './b'; export { default as c } from './c.js';",
            "lib/a.ts": "function b() {}\nexport const a = () => 1;",
            "lib/b.ts": "export function b() {}",
            "lib/c.ts": "export default function third() {}",
            "ui/package.json": json.dumps({"name": "@acme/ui", "main": "dist/index.js"}),
            "ui/src/index.tsx": "export function Button() { return <button/>; }",
            "app/main.tsx": """
                import { a, b, c } from '@lib/index';
                import * as ui from '@acme/ui';
                import React from 'react';
                export const App = () => { a(); b(); c(); return <ui.Button/>; };
                """,
        }
    )
    targets = {"lib/a.ts::a", "lib/b.ts::b", "lib/c.ts::third", "ui/src/index.tsx::Button"}
    assert folder.edges() == {f"app/main.tsx::App -> {target}" for target in targets}
    assert folder.graph.stats().frameworks == {"React": 1}


def test_types_flow_through_generics_callbacks_and_interfaces(folder):
    source = """
        interface Named { name(): string }
        class User implements Named { name() { return ''; } save() {} }
        class Repo<T> { one(): Promise<T> { throw 1; } each(visit: (item: T) => void) {} }
        class Users extends Repo<User> {}
        class Service {
          constructor(private users: Users) {}
          async first() { (await this.users.one()).save(); }
          all = () => this.users.each((user) => user.save());
        }
        function greet(all: Named[]) { all.forEach((each) => each.name()); }
        function shadow(user: User, other: any) { for (const user of other) user.save(); }
        """
    assert folder.calls({"a.ts": source}) == {
        "Service.first": {"Repo.one", "User.save"},
        "Service.all": {"Repo.each", "User.save"},
        "greet": {"Named.name", "User.name"},
    }


def test_commonjs_and_prototypes(folder):
    calls = folder.calls(
        {
            "layer.js": """
                module.exports = Layer;
                function Layer() { this.reset(); }
                Layer.prototype.reset = function () {};
                """,
            "util.js": "exports.trim = function () {};",
            "main.js": """
                const Layer = require('./layer'), { trim } = require('./util');
                function main() { new Layer().reset(); trim(); }
                """,
        }
    )
    assert calls == {"Layer": {"Layer.reset"}, "main": {"Layer", "Layer.reset", "trim"}}


def test_a_test_is_named_by_its_title_and_a_function_has_its_comment(folder):
    calls = folder.calls(
        {
            "a.js": "/** Adds. */\nexport function add(a, b) { return a && b; }",
            "a.test.js": "import { add } from './a';\ndescribe('add', () => { it('adds up', () => add()); });",
        }
    )
    assert calls == {"adds up": {"add"}}
    node = folder.graph.find("add")
    assert (node.doc, node.complexity, folder.graph.find("adds up").kind) == ("Adds.", 2, "test")


@pytest.mark.parametrize("name", ["a.ts", "a.js"])
def test_decorators_of_exported_classes_and_of_methods(folder, name):
    source = "function Get() {}\nfunction Log() {}\n@Log\nexport class A {\n@Get()\n// why\n@Log\nm() {}\nn() {}\n}"
    assert "A" not in folder.calls({name: source})
    pairs = [("A", "Log"), ("A.m", "Get"), ("A.m", "Log")]
    assert folder.edges("decorated_by") == {f"{name}::{what} -> {name}::{by}" for what, by in pairs}


def test_local_namesakes_stay_apart_and_local_overloads_do_not(folder):
    source = """
        function f() {
          function o(a: string): void;
          function o(a: any) {}
          each(() => { function h() { o(1) } });
          each(() => { function h() { f() } });
        }
        """
    folder.scan({"a.ts": source})
    assert folder.edges() == {"a.ts::f.h -> a.ts::f.o", "a.ts::f.h~2 -> a.ts::f"}
