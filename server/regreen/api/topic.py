"""Whether a query is about code. A rejected solution is noise in a talk about anything else."""

import re

from regreen.api.codebase import Codebase
from regreen_experts.core.job import Job
from regreen_experts.registry.gate import route
from regreen_memory.recall.terms import codes

_SPELLED_AS_CODE = re.compile(
    r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z]{2}[A-Z][a-z]|\w\(|`|::|==|->|Traceback"
    r"|\w\.(?:py|[jt]sx?|go|rs|java|sql|toml|ya?ml|json)\b"
)
_OTHER_WRITING = re.compile(
    r"(?i)^\W*(?:(?:please|can you|could you|help me) )*"
    r"(?:write|draft|compose|make|prepare|create|plan|book|translate|proofread|tell|recommend)\b"
    r"(?: [\w'-]+){0,3}? (?:e-?mail|letter|poem|haiku|story|essay|song|joke|speech|post|article"
    r"|tweet|invitation|slides?|presentation|trip|holiday|vacation|flight|meal|recipe|party)s?"
    r"(?=\W*$| (?:about|on|for|to|of|that|with|in|into|from|\w+ing)\b)"
    r"|(?:写|起草|翻译).{0,12}(?:邮件|信|诗|故事|文章|文案|演讲稿)\W*$"
)
_ABOUT_PROGRAMS = re.compile(
    r"(?i)\b(?:bug|debug|error|exception|fail|failure|crash|wrong|broken|hang|flaky|leak|timeout"
    r"|deadlock|regression|fix|patch|refactor|implement|compile|deploy|import|function|method|class"
    r"|module|script|code|test|api|endpoint|database|query|cache|thread|variable|loop|parse|return"
    r"|retry|python|javascript|typescript|java|rust|sql)(?:e?s|e?d|ing)?\b"
    r"|函数|方法|脚本|代码|接口|模块|程序|测试|报错|错误|异常|失败|崩溃|修复|重构|缓存|数据库"
)
_MOST_NAMES = 20


def is_about_code(words: str, codebase: Codebase) -> bool:
    """The surest signs come first. Words that show nothing either way count as about code."""
    if _SPELLED_AS_CODE.search(words) or codes(words):
        return True
    if _OTHER_WRITING.search(words):
        return False
    if _ABOUT_PROGRAMS.search(words):
        return True
    pipeline = route(Job(), words, (), None).pipeline
    if pipeline != "chat":
        return pipeline != "office"
    # A question is about code if it names something that the project defines.
    names = list(dict.fromkeys(re.findall(r"[a-z]{4,}", words.lower())))[:_MOST_NAMES]
    return any(codebase.index.definitions(own) for name in names for own in (name, name.title()))
