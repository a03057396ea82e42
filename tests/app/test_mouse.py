from tests.app.shop import SHOP, exploring

WHEEL_DOWN = 65


async def point(user, text, *buttons):
    """At the first place that shows the text, as a terminal reports it. Button 0 is a click."""
    await user.sees(text)
    y, line = next((y, line) for y, line in enumerate(user.screen.split("\n")) if text in line)
    where = f"{line.index(text) + 1};{y + 1}"
    await user.type("".join(f"\x1b[<{button};{where}M" + f"\x1b[<0;{where}m" * (not button) for button in buttons))


async def test_the_explorer_is_walked_by_mouse_alone(quick):
    quick.write(SHOP)
    async with exploring(quick) as user:
        await point(user, " Hotspots ", 0)
        await user.until(lambda: user.app.screen.finder.tab == "Hotspots")
        await point(user, "▌taxed", 0, 0)
        await user.until(lambda: user.app.screen.graph.has_focus)
        await point(user, "Cart.total", 0)
        await user.sees("▌Cart.total", "return taxed(net)")
        await point(user, "▌Cart.total", 0)
        await user.sees("taxed › Cart.total")
        await point(user, "▶ rounded", WHEEL_DOWN)
        await user.sees("It points to: 2/2")
        await user.type("y")
        await user.is_told("Copied: prices.py:5")
        await user.type("F")
        await point(user, "edge  calls", 0)
        await user.sees("■ edge  calls")
