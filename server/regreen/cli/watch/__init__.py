"""`regreen watch`: the live loop in a terminal.

`Watch` takes saves, keys and the loop's news in turn, on the main thread. The `Board` holds what is
known. A `Screen` shows it on a terminal, and a `Log` anywhere else.

    Watch(terminal.project(stays_open=True), inputs, Log()).run()
"""
