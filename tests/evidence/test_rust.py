"""Telling a Rust file's tests from its code."""

from aicode.engines.checks.rust import tests_in as find_tests
from aicode.engines.checks.rust import with_tests_of

MACROS = "#[macro_use]\n#[cfg(test)]\nmod macros;"
CODE = "#[cfg(not(test))]\nfn first<'a>(x: &'a str) { assert!(x > \"\"); }"
MODULE = """#[cfg(test)]
mod tests {
    // }
    #[test]
    fn braces<'a>() { assert_eq!(('}', '\\'', "\\"}"), r#"
}
"}"#); }
}"""


def test_items_end_at_their_own_brace():
    assert find_tests("\n".join([MACROS, MODULE, CODE])) == f"{MACROS}\n{MODULE}"


def test_nested_tests_and_documented_assertions_count():
    nested = "    #[ignore]\n    #[test]\n    fn inner() {}"
    source = f"/// assert!(one());\n{CODE}\nmod outer {{\n{nested}\n}}\n"
    assert find_tests(source) == f"{nested}\nassert!(one());"


def test_an_item_that_both_sides_have_keeps_its_place():
    source = f"{MACROS}\n#[test]\nfn new() {{}}\n{CODE}"
    assert with_tests_of(f"{MODULE}\n{MACROS}", source) == f"{MACROS}\n\n{CODE}\n{MODULE}\n"
