"""Has a model write what a task asks for, and places it. One file reads each kind of reply."""
