"""A small project for the explorer to explore."""

from contextlib import asynccontextmanager

from tests.app.driving import using

SHOP = {
    "prices.py": "def rounded(amount):\n    return round(amount, 2)\n\n\n"
    "def taxed(amount):\n    return rounded(amount * 1.2) if amount else 0\n",
    "cart.py": "from prices import rounded, taxed\n\n\nclass Cart:\n"
    "    def total(self):\n        net = rounded(sum(self.items))\n        return taxed(net)\n\n"
    "    def checkout(self):\n        return self.total()\n",
    "test_cart.py": "from cart import Cart\n\n\ndef test_total():\n    assert Cart().total() == 0\n",
    "alone.py": "def hermit():\n    pass\n",
}


@asynccontextmanager
async def exploring(project, size=(120, 40)):
    async with using(project, size) as user:
        await user.press("ctrl+g")
        await user.sees("1 Graph")
        await user.settle()
        yield user


def popular(callers):
    """A function, `hub`, with so many callers."""
    calls = "".join(f"def caller_{number:04}():\n    return hub()\n" for number in range(callers))
    return {"hub.py": "def hub():\n    pass\n", "callers.py": f"from hub import hub\n{calls}"}
