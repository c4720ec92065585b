"""Routes a task in words to a pipeline: by keywords, else by one model call, else by a guess."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from regreen_experts.core.job import Job
from regreen_experts.models import Message, Model, ask_for_record, prompt_text
from regreen_experts.registry.expert import Expert, Pipeline
from regreen_experts.registry.matching import is_match, keyword_hits, plain

_MOST_CHARACTERS = 600
_OFFICE = (
    *("ppt", "pptx", "powerpoint", "slide", "presentation", "excel", "xlsx", "spreadsheet"),
    *("docx", "word document", "word doc", "word file", "word 文档", "word 格式", "word 文件"),
    *("cover letter", "meeting minutes", "budget sheet", "my cv", "my resume"),
    *("幻灯片", "演示文稿", "电子表格", "周报", "月报", "简历", "会议纪要", "起草", "年终总结"),
)
_ABOUT_CODE = re.compile(
    r"[a-z]_[a-z]|\(\)|`|\.py\b|\b(function|method|class|script|code|endpoint|module|python|test)"
    r"|函数|方法|脚本|代码|接口|模块|程序|功能|测试"
)
_QUESTION = re.compile(
    r"^\W*(what|how|why|which|who|when|where|is|are|does|explain|tell me|hi|hello|hey|thank|good"
    r" (morning|afternoon|evening))(?![a-z])(?!.*[.?!] +\w)"
    r"|是什么|什么是|什么时候|区别|怎么样|解释|原理|你好|您好|谢谢|你是|你能"
)
_NEW_CODE = re.compile(
    r"^\W*(please )?((write|add|create) an? (new )?(function|class|method|script)|implement)\b"
    r"|^\W*(请|帮我)?(写|新增)一?个(函数|类|方法|脚本)"
)
_MAKING = re.compile(
    r"^\W*(please |(can|could) you )?(add|write|create|implement|build|generate|support|give|let"
    r"|i (need|want))\b|写|实现|新增|添加|增加|加上|加个|生成|创建|开发|支持|封装|[做来要]一?个"
)


class Route(Struct, frozen=True):
    pipeline: Pipeline
    by: Literal["keywords", "model", "default", "user"]
    expert: Expert | None = None
    """The expert whose keywords chose the pipeline, or whom the user named."""


class _Choice(Struct):
    kind: Literal["bug", "new_code", "rewrite", "docstring", "types", "tests", "office", "chat"]


_KINDS: dict[str, Pipeline] = {
    "bug": "repair",
    "new_code": "codegen",
    "rewrite": "refactor",
    "docstring": "doc",
    "types": "typehint",
    "tests": "testgen",
    "office": "office",
    "chat": "chat",
}


def route(job: Job, task: str, experts: Sequence[Expert], model: Model | None) -> Route:
    words = plain(task)
    hits = {e: keyword_hits(e.trigger_keywords, words) for e in experts if e.speciality}
    matches = _best({expert: own for expert, own in hits.items() if is_match(expert, own)})
    is_office = keyword_hits(_OFFICE, words) > 0 and not _ABOUT_CODE.search(task.lower())
    # A question about refactoring asks for none, so its keywords settle nothing.
    is_question = _QUESTION.search(words) is not None
    if not is_question:
        if len({expert.speciality for expert in matches}) == 1 and not is_office:
            return Route(matches[0].speciality or "chat", "keywords", matches[0])
        if is_office and not any(hits.values()):
            return Route("office", "keywords")
        if _NEW_CODE.search(words) and not matches:
            return Route("codegen", "keywords")
    if model and (pipeline := _asked(job, model, task)):
        # A small model takes a question's subject for its wish. Only "why does it crash?" has one.
        return Route("chat" if is_question and pipeline != "repair" else pipeline, "model")
    if is_question:
        return Route("chat", "default")
    if matches:
        return Route(matches[0].speciality or "chat", "default", matches[0])
    if is_office:
        return Route("office", "default")
    if _MAKING.search(words):
        return Route("codegen", "default")
    faint = _best({e: own for e, own in hits.items() if own and e.lifecycle != "archived"})
    return Route((faint[0].speciality if faint else None) or "repair", "default")


def _best(hits: dict[Expert, int]) -> list[Expert]:
    """Those with the most hits. One that names its task knows better than one that has steps."""

    def rank(expert: Expert) -> tuple[int, bool]:
        return hits[expert], expert.task is not None

    top = max(map(rank, hits), default=None)
    return sorted((e for e in hits if rank(e) == top), key=lambda e: e.origin == "built-in")


def _asked(job: Job, model: Model, task: str) -> Pipeline | None:
    job.report("model", "Reading the task")
    system = prompt_text(__package__, "gate")
    messages = Message("system", system), Message("user", f"Request: {task[:_MOST_CHARACTERS]}")
    choice = ask_for_record(job, model, messages, _Choice, reply_tokens=64)
    return _KINDS[choice.kind] if choice else None
