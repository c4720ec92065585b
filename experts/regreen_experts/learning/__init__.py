"""What Regreen learns from work that happens anyway.

The sources are git's `history`, the user's `own_fixes`, finished runs (`distilling`) and a coding
assistant's `transcripts`. Each hands its notes to a `NoteImporter`, and answers with `Learned`.
The `flywheel` grows new experts from repeated successes.

    importer.take("your own fix", notes)
    importer.learned(read=1).message("run")  # "Read 1 run and learned 1 case."
"""
