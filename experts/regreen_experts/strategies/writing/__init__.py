"""Has a model write what a task asks for: code, tests, docstrings or annotations.

`NewCode`, `NewTests` and `signatures` each show the model what it needs, and read its reply as a
patch through the language's `Writing`. `converse` asks a `Question` until a patch is accepted.

    code = NewCode(context, "cart.py", about=[])
    attempts = converse(job, model, code.question("Add total()."), code.patch, verify)
"""
