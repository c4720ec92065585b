"""`regreen memory`: the commands on notes, grouped by what they do.

`listing.py` shows notes, `editing.py` changes one, `upkeep.py` looks after them all, and
`exchange.py` moves them in and out. They call a workspace's `notes` and `upkeep`:

    regreen memory add --kind pitfall --title "Totals are in cents" --at cart.py::total
"""

import typer

from regreen.cli.memory import editing, exchange, listing, upkeep

app = typer.Typer(help="Write, read and look after the notes.")
app.command()(editing.add)
app.command("list")(listing.list_notes)
app.command()(listing.show)
app.command()(editing.verify)
app.command()(editing.delete)
app.command()(editing.link)
app.command()(upkeep.rebuild)
app.command()(upkeep.doctor)
app.command()(upkeep.decay)
app.command()(upkeep.reverify)
app.command()(exchange.export)
app.command("import")(exchange.import_notes)
app.command()(listing.audit)
