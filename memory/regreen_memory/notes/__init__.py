"""What a note is, and how it reads and writes as Markdown.

A `Note` has front matter, a title and a body. Its `Anchor`s tie it to code; its body may hold
`Hunk`s (a fix as a diff) and `Symptom`s (failures). Nothing here touches the disk.

    note = Note(id="a1", kind="case", title="Tax was added twice")
    parse(render(note), "") == note
"""
