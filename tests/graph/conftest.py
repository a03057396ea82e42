import pytest

from tests.graph.folder import Folder

SHOP = {
    "shop/__init__.py": "",
    "shop/money.py": '''
        def round_cents(amount):
            """Round to whole cents."""
            # WHY: banks round halves to even
            if amount < 0 or amount > 1e9:
                raise ValueError(amount)
            return round(amount, 2)


        def convert_currency(amount, rate):
            return round_cents(amount * rate)
        ''',
    "shop/cart.py": """
        from shop.money import round_cents


        class Cart:
            def __init__(self):
                self.prices = []

            def total(self):
                return round_cents(sum(self.prices))


        def checkout():
            return Cart().total()
        """,
    "tests/test_cart.py": "from shop.cart import checkout\n\n\ndef test_checkout():\n    assert checkout() == 0\n",
}


@pytest.fixture
def folder(tmp_path, home):
    folder = Folder(tmp_path / "some project")
    with folder.graph:
        yield folder


@pytest.fixture
def shop(folder):
    folder.scan(SHOP)
    return folder
