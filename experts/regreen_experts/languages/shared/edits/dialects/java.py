"""Java."""

from regreen_experts.languages.shared.edits.dialects.dialect import Dialect

JAVA = Dialect(
    typed=True,
    strict=False,
    test="if (@)",
    equal="==",
    null="null",
    empty={"text": "@.isEmpty()", "sequence": "@.isEmpty()", "array": "@.length == 0"},
    zeros={
        "int|long|short|byte|double|float": ("0",),
        "String": ('""', "null"),
        "boolean": ("false", "true"),
        "List<.*": ("List.of()",),
        "Optional<.*": ("Optional.empty()",),
        "void|": ("",),
        ".*": ("null",),
    },
    throw='throw new @("Invalid argument")',
    siblings="""min max, floor ceil round, round floor, anyMatch allMatch noneMatch,
        indexOf lastIndexOf, startsWith endsWith contains, toLowerCase toUpperCase,
        equals equalsIgnoreCase, compareTo compareToIgnoreCase, isEmpty isBlank, isPresent isEmpty,
        replace replaceAll replaceFirst, stripLeading stripTrailing strip, add subtract,
        multiply divide, addFirst addLast, removeFirst removeLast, pollFirst pollLast,
        getFirst getLast, peek poll pop, containsKey containsValue, keySet values, put putIfAbsent,
        addAll removeAll retainAll, isBefore isAfter isEqual, plusDays minusDays, plus minus,
        limit skip, takeWhile dropWhile filter, MAX_VALUE MIN_VALUE, HALF_UP HALF_DOWN HALF_EVEN,
        UP DOWN HALF_UP, FLOOR CEILING, ZERO ONE, TRUE FALSE, range rangeClosed, matches find,
        naturalOrder reverseOrder, isUpperCase isLowerCase, isLetter isDigit isLetterOrDigit,
        sin cos, log log10, floorDiv floorMod, toList toSet, HashMap LinkedHashMap TreeMap,
        HashSet LinkedHashSet TreeSet, isNull nonNull""",
    wrappers={
        "number": {"Math.abs(@)": 0.003, "Math.max(0, @)": 0.002},
        "float": {"Math.abs(@)": 0.003, "Math.round(@)": 0.002},
        "text": {"@.trim()": 0.006, "@.toLowerCase()": 0.005, "@.toUpperCase()": 0.001},
    },
    rewrites=(
        (r"\((double|float)\) \(([\w.()]+) / (.+)\)", r"(\1) \2 / \3", 0.2),
        (r"\((int|long)\) \((.+)\)", r"(\1) Math.round(\2)", 0.03),
        (r"([\w.()]+) % ([\w.()]+)", r"Math.floorMod(\1, \2)", 0.01),
        (r"(.+\.split)\(\"([.|+*])\"\)", r'\1("\\\\\2")', 0.4),
        (r"(.+)\.get\(([\w.]+)\)", r"\1.getOrDefault(\2, 0)", 0.004),
        (r"new BigDecimal\(([\w.]+)\)", r"BigDecimal.valueOf(\1)", 0.05),
        (r"([\w.()]+)\.compareTo\(([\w.()]+)\)", r"\2.compareTo(\1)", 0.06),
        (r"(Comparator\.comparing\w*\(.+\))", r"\1.reversed()", 0.04),
    ),
    libraries={
        "java.util": """ArrayDeque ArrayList Arrays Collection Collections Comparator Deque HashMap
            HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Map Objects Optional
            PriorityQueue Queue Set TreeMap TreeSet UUID NoSuchElementException Properties""",
        "java.util.stream": "Collectors IntStream Stream",
        "java.util.function": "BiFunction Consumer Function Predicate Supplier",
        "java.util.regex": "Matcher Pattern",
        "java.math": "BigDecimal BigInteger RoundingMode",
        "java.time": "Duration Instant LocalDate LocalDateTime",
        "java.io": "File IOException InputStream",
        "java.nio.file": "Files Path Paths",
    },
)
