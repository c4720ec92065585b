from regreen_experts.core.patch import Change
from regreen_experts.core.sources import Sources
from regreen_experts.languages.adapter import checks_for


def beyond_docstrings(sources: Sources, change: Change) -> str:
    return checks_for(change.file).beyond(sources, change, "docstrings")


def beyond_annotations(sources: Sources, change: Change) -> str:
    return checks_for(change.file).beyond(sources, change, "annotations")
