"""The notes' files, which are the truth: every cache can be deleted.

`Folders` says where they live. `Store` reads them into a `Catalog`, which never changes. Writers
take one lock, and `journal.py` makes a change to several files all or none. The `Ledger` holds
hits.

    catalog = Store(folders).scan()
    catalog.notes, catalog.broken
"""
