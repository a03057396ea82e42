import pytest

from aicode.context.code.query.history import changed_lines
from aicode.context.code.query.nodes import Ambiguous
from aicode.context.search.tokens import terms


def names(nodes):
    return [node.name for node in nodes]


def test_terms_are_the_parts_of_identifiers_and_their_joined_form():
    assert terms("parseHTTPHeader(round_cents)").split() == [
        *("parse", "http", "header", "parsehttpheader"),
        *("round", "cents", "roundcents"),
    ]
    assert terms("读取文件").split() == ["读取", "取文", "文件"]


@pytest.mark.parametrize("name", ["total", "Cart.total", "shop.cart.Cart.total", "cart.py::Cart.total", "Cart::total"])
def test_a_symbol_has_several_names(shop, name):
    assert shop.graph.find(name).id == "shop/cart.py::Cart.total"


def test_an_ambiguous_name_lists_its_candidates(shop):
    shop.scan({"bill.py": "class Bill:\n    def total(self): ...\ndef total(): ..."})
    with pytest.raises(Ambiguous) as raised:
        shop.graph.find("total")
    assert names(raised.value.candidates) == ["Bill.total", "total", "Cart.total"]
    assert shop.graph.find("bill.py::total").kind == "function"


def test_search_puts_names_before_text_and_code_before_tests(shop):
    assert names(shop.graph.search("checko")) == ["checkout", "test_checkout"]
    assert names(shop.graph.search("checko", kinds=["test"])) == ["test_checkout"]
    assert names(shop.graph.search("ValueError")) == ["round_cents"]


def test_locate_ranks_code_for_a_task(shop):
    assert [file for file, _ in shop.graph.locate("Converting currencies is wrong")] == ["shop/money.py"]
    assert [file for file, _ in shop.graph.locate("checkout")] == ["shop/cart.py", "tests/test_cart.py"]


def test_edges_come_in_pages(folder):
    folder.scan({"a.py": "def f(): ...\n" + "".join(f"def g{number}(): f()\n" for number in range(2000))})
    page = folder.graph.links(folder.graph.find("f"), outgoing=False, kinds=["calls"], offset=1998, limit=50)
    assert (page.total, [(link.node.name, link.line) for link in page.links]) == (
        2000,
        [("g1998", 2000), ("g1999", 2001)],
    )


def test_source_is_safe_to_show(folder):
    folder.scan({"a.py": "x = 1\ndef f():\n    return '\x1b[2J'\ny = 2"})
    assert folder.graph.source(folder.graph.find("f")) == "def f():\n    return '\\x1b[2J'"


def test_a_path_follows_uses_and_else_any_edge(shop):
    def steps(start, end):
        found = shop.graph.path(shop.graph.find(start), shop.graph.find(end))
        return found and [(link.node.name, link.outgoing) for link in found]

    assert steps("checkout", "round_cents") == [("Cart.total", True), ("round_cents", True)]
    assert steps("round_cents", "checkout") == [("Cart.total", False), ("checkout", False)]
    assert steps("convert_currency", "total") == [("round_cents", True), ("Cart.total", False)]
    assert steps("checkout", "shop/__init__.py") is None


def test_impact_of_a_symbol_a_constructor_a_file_and_lines(shop):
    graph = shop.graph
    found = graph.impact(graph.find("round_cents"))
    assert [(node.name, distance) for node, distance in found.dependents] == [
        ("Cart.total", 1),
        ("convert_currency", 1),
        ("checkout", 2),
    ]
    assert names(found.tests) == ["test_checkout"]
    assert graph.impact(graph.find("round_cents"), depth=1).tests == []
    assert names(graph.impact(graph.find("Cart.__init__")).tests) == ["test_checkout"]
    assert "shop/cart.py" in names(node for node, _ in graph.impact(graph.find("money.py")).dependents)
    assert names(graph.impact({"shop/money.py": [(10, 10)]}).changed) == ["convert_currency"]


def test_changed_lines_of_a_patch():
    patch = (
        "--- a/a.py\n+++ b/a.py\n@@ -1,5 +1,4 @@\n one\n-two\n+++ 2\n three\n-four\n five\n@@ -9,2 +7,0 @@\n-a\n-b\n"
        '--- a/gone.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n--- /dev/null\n+++ "b/caf\\303\\251.py"\n@@ -0,0 +1 @@\n+y\n'
    )
    assert changed_lines(patch) == {"a.py": [(2, 2), (3, 3), (7, 7)], "café.py": [(1, 1)]}


def test_god_nodes_and_communities(folder):
    def cluster(name):
        return f"def {name}(): ...\n" + "".join(f"def {name}{number}(): {name}()\n" for number in range(len(name)))

    folder.scan({"billing/core.py": cluster("charge"), "mail.py": cluster("send")})
    assert [(each.node.name, each.incoming) for each in folder.graph.god_nodes(2)] == [("charge", 6), ("send", 4)]
    assert [(each.name, len(each.members)) for each in folder.graph.communities()] == [
        ("billing/core: charge, charge0, charge1", 7),
        ("mail: send, send0, send1", 5),
    ]


def test_a_name_may_be_a_place_a_call_or_an_absolute_path(shop):
    given = ["cart.py:9", "shop/cart.py:9:4", "cart.py:7", "cart.py:1", "Cart.total()", f"{shop.root}/shop/cart.py"]
    expected = ["Cart.total", "Cart.total", "Cart", "shop/cart.py", "Cart.total", "shop/cart.py"]
    assert names(map(shop.graph.find, given)) == expected


def test_a_community_across_folders_is_named_for_its_fullest_parts(folder):
    files = {f"app/{name}/core.py": f"import app.hub\ndef {name}(): app.hub.hub()" for name in ("mail", "pay")}
    folder.scan(files | {"app/hub.py": "def hub(): ..."})
    assert [each.name for each in folder.graph.communities()] == ["app/{hub,mail/core}: hub, mail"]
