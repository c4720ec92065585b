"""Notes from a coding assistant's transcripts, for this project only.

`turns` takes the noise out of a transcript, `batching` cuts it to fit a model, and in `extraction`
the model picks passages and makes lessons of them. Each file is read on from where it was left.

    learned = learn_transcripts(job, importer, folder, model)
"""

from regreen_experts.learning.transcripts.learning import learn_transcripts

__all__ = ["learn_transcripts"]
