"""Go."""

from regreen_experts.languages.shared.edits.dialects.dialect import Dialect

_PACKAGES = """bufio bytes cmp context errors fmt io log maps math os reflect regexp slices sort
    strconv strings sync time unicode unicode/utf8 math/big math/bits math/rand path/filepath
    encoding/json encoding/hex encoding/base64 net/http net/url sync/atomic"""

GO = Dialect(
    typed=True,
    strict=True,
    test="if @",
    equal="==",
    null="nil",
    empty={"text": '@ == ""', "sequence": "len(@) == 0"},
    zeros={
        r"u?int\d*|float\d+|byte|rune|time\.Duration": ("0",),
        "string": ('""',),
        "bool": ("false", "true"),
        r"error|any|(\*|\[\]|map\[|func|chan|interface).*": ("nil",),
        "": ("",),
    },
    throw="",
    siblings="""min max, Min Max, Floor Ceil Round Trunc, Round Floor, len cap,
        HasPrefix HasSuffix Contains, TrimPrefix TrimSuffix, TrimLeft TrimRight Trim,
        TrimLeft TrimPrefix, TrimRight TrimSuffix, ToLower ToUpper TrimSpace, Index LastIndex,
        IndexByte LastIndexByte, Contains ContainsAny, Before After Equal, Split SplitAfter,
        Lock RLock, Unlock RUnlock, Sin Cos, Log Log10 Log2, IsUpper IsLower,
        IsDigit IsLetter IsSpace, Seconds Minutes Hours, Second Minute Hour Millisecond,
        Millisecond Microsecond, Add Sub, Mul Div, Div Mod, Base Dir Ext, Front Back,
        PushFront PushBack, Next Prev, Sprintf Sprint, MaxInt MinInt, MaxInt64 MinInt64,
        BigEndian LittleEndian, QueryEscape PathEscape, UTC Local""",
    wrappers={
        "float": {"math.Abs(@)": 0.004, "math.Round(@)": 0.003, "math.Floor(@)": 0.001},
        "number": {"max(0, @)": 0.001},
        "text": {
            "strings.TrimSpace(@)": 0.006,
            "strings.ToLower(@)": 0.006,
            "strings.ToUpper(@)": 0.001,
        },
    },
    rewrites=(
        (r"(float\d+)\(([\w.()]+) / ([\w.()]+)\)", r"\1(\2) / \1(\3)", 0.2),
        (r"(int\d*)\((.+[*/].+)\)", r"\1(math.Round(\2))", 0.02),
        (r"(strings\.Replace\(.+), 1\)", r"\1, -1)", 0.1),
        (r"strings\.Split\((.+), \" \"\)", r"strings.Fields(\1)", 0.08),
        (r"(err\w*) == ((?:\w+\.)?Err\w+)", r"errors.Is(\1, \2)", 0.15),
        (r"(fmt\.Errorf\(.*)%[vs](\".*err\))", r"\1%w\2", 0.1),
        (r"make\((\[\][\w.*]+), ([^,]+)\)", r"make(\1, 0, \2)", 0.1),
        (r"len\((s|str|text|name|word)\)", r"len([]rune(\1))", 0.02),
    ),
    libraries={path: path.rpartition("/")[2] for path in _PACKAGES.split()},
)
