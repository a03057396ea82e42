def test_go(folder):
    methods = "".join(f"func (s *Store) M{number}() {{}}\n" for number in range(30))
    calls = folder.calls(
        {
            "go.mod": "module example.com/app",
            "store/store.go": """
                package store
                type Base struct{}
                func (b Base) Close() {}
                type Store struct { Base }
                func Open() (*Store, error) { return &Store{}, check() }
                """,
            "store/methods.go": f"package store\nfunc check() error {{ return nil }}\n{methods}",
            "other/other.go": "package other\ntype Store struct{}\nfunc (s Store) Close() {}",
            "main.go": """
                package main
                import ("os"; "example.com/app/store")
                func main() { s, _ := store.Open(); s.M29(); s.Close() }
                func file() { f, _ := os.Open(""); f.Close() }
                """,
            "main_test.go": "package main\nfunc TestMain(t *testing.T) { main() }",
        }
    )
    assert calls == {"Open": {"check"}, "main": {"Open", "Store.M29", "Base.Close"}, "TestMain": {"main"}}
    assert folder.graph.find("TestMain").kind == "test"
    assert folder.edges("imports") == {"main.go -> store/store.go", "main.go -> store/methods.go"}


def test_a_go_interface_reaches_the_types_that_have_all_its_signatures(folder):
    source = """
        package main
        type Closer interface { Close() error }
        type Store interface { Closer; Put(key, value string) }
        type Disk struct{}
        func (d *Disk) Put(k string, v string) {}
        func (d *Disk) Close() (err error) { return nil }
        type Half struct{}
        func (h Half) Put(k, v string) {}
        type Whole struct { Half; Closer }
        type Lacking struct{}
        func (l Lacking) Put(k, v string) {}
        type Other struct{ Disk }
        func (o Other) Put(k int) {}
        func save(s Store) { s.Put("", "") }
        func direct(d *Disk) { d.Put("", "") }
        """
    assert folder.calls({"a.go": source}) == {"save": {"Store.Put", "Disk.Put", "Half.Put"}, "direct": {"Disk.Put"}}


def test_rust(folder):
    calls = folder.calls(
        {
            "Cargo.toml": '[package]\nname = "my-shapes"',
            "src/lib.rs": "mod shape;\nmod extra;\npub use shape::{Circle, Shape};",
            "src/shape.rs": """
                pub trait Shape { fn area(&self) -> f64; }
                pub struct Circle { radius: Radius }
                pub struct Radius;
                impl Radius { fn get(&self) {} }
                impl Circle { pub fn new() -> Result<Self, ()> { todo!() } fn radius(&self) { self.radius.get() } }
                """,
            "src/extra.rs": """
                use crate::shape::*;
                impl Shape for Circle { fn area(&self) -> f64 { self.radius(); 0.0 } }
                fn total(all: &[Box<dyn Shape>]) { for each in all { each.area(); } }
                trait Make<T> { fn make(&self); }
                impl Make<u8> for Radius { fn make(&self) {} }
                fn generic(it: impl Make<String>) { it.make(); }
                fn shadowed(c: Circle) { let c = outside(); c.area(); }
                """,
            "tests/it.rs": """
                #[test]
                fn makes() { let c = my_shapes::Circle::new().unwrap(); assert_eq!(c.area(), 0.0); }
                """,
        }
    )
    assert calls == {
        "Circle.radius": {"Radius.get"},
        "Circle.area": {"Circle.radius"},
        "total": {"Shape.area", "Circle.area"},
        "generic": {"Make.make"},
        "makes": {"Circle.new", "Circle.area"},
    }
    assert folder.edges("inherits") == {
        "src/shape.rs::Circle -> src/shape.rs::Shape",
        "src/shape.rs::Radius -> src/extra.rs::Make",
    }


def test_java(folder):
    calls = folder.calls(
        {
            "src/main/java/a/Base.java": "package a; public class Base { void log() {} static void help() {} }",
            "src/main/java/a/Item.java": "package a; class Item extends Base { void log(int n) { log(); } }",
            "src/main/java/b/Item.java": "package b; class Item { void log(int n) {} }",
            "src/test/java/c/ShopTest.java": """
                package c;
                import a.Item;
                import static a.Base.help;
                class ShopTest {
                    java.util.List<Item> items;
                    @Test void sells() { items.forEach(item -> item.log(1)); help(); }
                    void direct() { var item = new Item(); item.log(); }
                }
                """,
        }
    )
    assert calls == {
        "Item.log": {"Base.log"},
        "ShopTest.sells": {"Item.log", "Base.help"},
        "ShopTest.direct": {"Item", "Base.log"},
    }
    assert not any("/b/" in edge for edge in folder.edges())


def test_c_calls_go_through_visible_declarations(folder):
    folder.scan(
        {
            "include/list.h": "API_EXPORT list_t *list_new(void);",
            "src/list.c": '#include "list.h"\nstatic void grow(void) {}\nlist_t *list_new(void) { grow(); }',
            "src/shim.c": "void free(void *p) {}",
            "src/main.c": "#include <list.h>\n#include <stdlib.h>\nint main() { free(list_new()); grow(); }",
        }
    )
    assert folder.edges() == {"src/list.c::list_new -> src/list.c::grow", "src/main.c::main -> src/list.c::list_new"}


def test_cpp(folder):
    calls = folder.calls(
        {
            "shape.hpp": """
                namespace geo {
                class API Shape { public: virtual int area() = 0; void draw(); };
                class Square : public Shape { int area() override { return 1; } };
                }
                """,
            "shape.cpp": '#include "shape.hpp"\nnamespace geo { void Shape::draw() LOCKS(m) { area(); } }',
            "main.cpp": '#include "shape.hpp"\nvoid show(std::unique_ptr<geo::Shape> shape) { shape->draw(); }',
        }
    )
    assert calls == {"geo.Shape.draw": {"geo.Shape.area", "geo.Square.area"}, "show": {"geo.Shape.draw"}}


def test_markdown_headings_and_links(folder):
    page = "Guide\n=====\n## Setup\nSee [a](../a%20b.py#L1), [web](https://example.com/a.py).\n```\n# code\n```\n# End"
    folder.scan({"docs/guide.md": page, "a b.py": ""})
    assert [node.name for node in folder.graph.whole().nodes if node.kind == "heading"] == [
        "Guide",
        "Guide.Setup",
        "End",
    ]
    assert folder.edges("links") == {"docs/guide.md::Guide.Setup -> a b.py"}


def test_the_outer_keys_of_data_files(folder):
    folder.scan({"a.json": '{"a": {"b": {"deep": 1}}}', "b.yaml": "c:\n  d:\n    deep: 1", "c.toml": "[e.f]\ng = 1"})
    keys = [node.name for node in folder.graph.whole().nodes if node.kind == "key"]
    assert keys == ["a", "a.b", "c", "c.d", "e.f", "e.f.g"]
