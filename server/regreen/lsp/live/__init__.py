"""The live loop in an editor: from a save to the marks, the values and a prepared answer.

`saves.py` says when the loop has to run, `following.py` runs it, and `news.py` puts what it finds
on the marks. `choice.py` asks whether the user wants it. The loop is quiet: it shows no progress
and no message, asks nothing, and gives way to any other work.

    following.restart(session, project)
"""
