"""The `model` strategy: a model rewrites the suspects, told what has already failed.

`ModelStrategy` runs the rounds. In each, `prompt` picks the passages that fit the model, `blocks`
finds the code in its reply, and `reply` has the language's `ReplyReader` turn that into edits.

    ModelStrategy(model).run(job, context, log)
"""

from regreen_experts.strategies.model.strategy import ModelStrategy

__all__ = ["ModelStrategy"]
