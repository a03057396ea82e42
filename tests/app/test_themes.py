import pytest
from textual.color import Color

from aicode.config.paths import user_config_folder
from aicode.themes.choice import chosen_theme, remember_theme
from aicode.themes.palettes import THEMES
from aicode.widgets.ink import style_of
from tests.app.driving import using


def write_theme(name, text):
    (folder := user_config_folder() / "themes").mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode())


async def test_a_theme_of_your_own_is_used_and_a_wrong_one_is_named(quick):
    write_theme("paper.yml", '\ufeffBackground: "#FED"\r\nadded_word: 00ff00\r\nbase: Light\r\n')
    write_theme("wrong.yaml", "base: dark\nfocus: #ff0000\n")
    assert "wrong.yaml:2" in quick.aicode("validate", code=2).stderr
    remember_theme("paper")
    async with using(quick) as user:
        await user.is_told("wrong.yaml:2: focus: has no colour")
        assert user.app.screen.styles.background.hex == "#FFEEDD"
        assert not user.app.current_theme.dark
    assert THEMES["paper"].variables["added-word"] == "#00ff00"
    assert THEMES["paper"].variables["good"] == THEMES["light"].variables["good"]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.yaml", "\nfocsu: '#fff'", ":2: focsu: unknown. Did you mean 'focus'?"),
        ("a.yaml", "focus: [blue]", "is not a colour"),
        ("a.yaml", "base: ligth", "Did you mean 'light'?"),
        ("a.yaml", "- a list", ":1: expected lines such as"),
        ("a.yaml", "focus: '#fff", "a.yaml:1"),
        ("dark.yaml", "", "Rename this file"),
    ],
)
def test_a_mistake_is_told_with_its_fix(home, name, text, problem):
    write_theme(name, text)
    [told] = THEMES.problems
    assert problem in told
    assert list(THEMES) == ["dark", "light", "high-contrast", "terminal"]


@pytest.mark.parametrize(("variable", "value"), [("NO_COLOR", "1"), ("TERM", "xterm"), ("TERM", "linux")])
def test_a_terminal_with_few_colours_gets_its_own(home, monkeypatch, variable, value):
    remember_theme("light")
    assert chosen_theme() == "light"
    monkeypatch.setenv(variable, value)
    assert chosen_theme() == "terminal"


@pytest.mark.parametrize(("name", "least"), [("dark", 4.5), ("light", 4.5), ("high-contrast", 7)])
def test_text_has_the_contrast_that_wcag_asks_for(name, least):
    def luminance(meaning):
        parts = Color.parse(THEMES[name].variables[meaning]).normalized
        red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    for text in ("foreground", "muted", "focus", "good", "bad", "doubt", "busy", "keyword", "literal", "name"):
        for behind in ("background", "band", "added", "removed"):
            darker, lighter = sorted(map(luminance, (text, behind)))
            assert lighter / darker >= least, (text, behind)


def test_with_sixteen_colours_a_changed_line_is_green_or_red_whatever_its_syntax():
    added, word = style_of("$keyword on $added", "terminal"), style_of("on $removed on $removed-word", "terminal")
    assert (added.color.name, word.color.name, word.underline) == ("green", "red", True)
