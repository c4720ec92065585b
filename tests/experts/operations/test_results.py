import pytest

from tests.experts.operations.changes import HalfDone

STOCK = """
    «|from dataclasses import dataclass

    @dataclass
    class Level:
        on_hand: int
        place: str
    »
    def lookup(sku):
        return «count(sku), shelf(sku)|Level(count(sku), shelf(sku))»
    """


def test_a_tuple_becomes_a_record(project, saved):
    users = """
        from stock import lookup

        def available(sku):
            return lookup(sku)⟦[0]|.on_hand⟧ > 0

        def line(sku):
            ⟦count, shelf|level⟧ = lookup(sku)
            return f"{⟦count|level.on_hand⟧} at {⟦shelf|level.place⟧}"

        def held(sku):
            found = lookup(sku)
            return found⟦[-1]|.place⟧

        def namesake(lookup):
            return lookup("a")[0]
        """
    files = {"stock.py": STOCK, "users.py": users}
    HalfDone(project, files, saved).check("made `lookup` return a `Level` in place of a tuple of 2")


@pytest.mark.parametrize(
    "text",
    [
        """
        def split(text):
            return text[0], «|len(text), »text[1:]

        def use(text):
            head, ⟦|_, ⟧tail = split(text)
            return head, tail, split(text)[0], split(text)[⟦1|2⟧]
        """,
        """
        def bounds(low, high):
            return «low, high|high, low»

        def use():
            ⟦a, b|b, a⟧ = bounds(1, 2)
            return a - b
        """,
        """
        def parse(text):
            return «int(text)|int(text), []»

        def use(text):
            return parse(text)⟦|[0]⟧ + 1
        """,
        """
        def rows(names):
            return [«(name, len(name))|{"name": name, "size": len(name)}» for name in names]

        def use(names):
            for ⟦name, size|result⟧ in rows(names):
                print(⟦name|result["name"]⟧, ⟦size|result["size"]⟧)
        """,
        """
        @contextmanager
        def captured():
            yield out, err«|, both»

        def use():
            with captured() as (out, _⟦|, _⟧):
                return out
        """,
        """
        class Cart:
            «|@property
            »def total(self):
                return 1

            def doubled(self):
                return 2 * self.total⟦()|⟧
        """,
    ],
    ids=["longer", "reordered", "wrapped", "items", "context", "property"],
)
def test_other_shapes(project, text):
    HalfDone(project, {"code.py": text}).check()


def test_a_new_value_is_no_new_shape(project):
    text = """
        def bounds(low, high):
            return low, «high|high + 1»

        a, b = bounds(1, 2)
        """
    assert not HalfDone(project, {"code.py": text}).operations


def test_a_key_is_renamed_where_it_comes_from_that_mapping(project, saved):
    files = {
        "users.py": """
            def load(row):
                return {"«mail|email»": row[0], "name": row[1]}
            """,
        "views.py": """
            import os
            from users import load

            def shown(row):
                user = load(row)
                return user["⟦mail|email⟧"], user.get('⟦mail|email⟧'), "⟦mail|email⟧" in user

            def other(request):
                return request.form()["mail"], os.environ["mail"], print("mail")
            """,
    }
    HalfDone(project, files, saved).check("renamed the key `mail` to `email`")
