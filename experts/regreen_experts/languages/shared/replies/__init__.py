"""What reading a model's reply is in every language.

A `Passage` is the code that the model was shown. Its reply holds `Block`s of code, which a
`Placer` cuts into `Piece`s and lays over the `Span`s that define the same names. Each language's
folder has a `ReplyReader` named `REPLIES`; those with C's syntax build theirs from `curly`.

    changes = reader_of(language).placer(located, passages, False).place(blocks)
"""
