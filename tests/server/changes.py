"""Changes that a user makes to a small shop, and that leave its tests red."""

SUBJECT = "New [carrier](command:x) <b>contract</b>"
FEES = {
    "pyproject.toml": "",
    "fees.py": """
        def shipping(total):
            return 0 if total >= 50 else 5
    """,
    "cart.py": """
        from fees import shipping


        def total(goods):
            return goods + shipping(goods)
    """,
    "test_cart.py": """
        from cart import total


        def test_small_order():
            assert total(10) == 15


        def test_large_order():
            assert total(80) == 80
    """,
}


def raise_the_fee(project):
    project.write(FEES).commit()
    return project.write({"fees.py": FEES["fees.py"].replace("else 5", "else 6")}).commit(SUBJECT)


def rename_half_way(project):
    project.write(FEES).commit()
    return project.write({"fees.py": FEES["fees.py"].replace("shipping", "postage")})


def forget_a_package(project):
    declared = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["parcelkit"]\n'
    fees = "import parcelkit\n"
    return project.write(FEES | {"pyproject.toml": declared, "fees.py": fees}).commit()
