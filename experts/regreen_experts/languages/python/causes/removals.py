"""The well-known names that Python's standard library has lost, and what follows them."""

from regreen_experts.languages.shared.causes.rules import Removal

_ABSTRACT = """Awaitable Coroutine AsyncIterable AsyncIterator AsyncGenerator Hashable Iterable
    Iterator Generator Reversible Sized Container Callable Collection Set MutableSet Mapping
    MutableMapping MappingView KeysView ItemsView ValuesView Sequence MutableSequence"""
_DEAD_BATTERIES = """aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib
    ossaudiodev sndhdr spwd sunau telnetlib uu xdrlib"""

_SUCCESSORS = {
    "3.8": {"time.clock": "time.perf_counter", "cgi.parse_qs": "urllib.parse.parse_qs"},
    "3.9": {
        "base64.encodestring": "base64.encodebytes",
        "base64.decodestring": "base64.decodebytes",
        "fractions.gcd": "math.gcd",
        "Thread.isAlive": "is_alive",
        "array.tostring": "tobytes",
        "array.fromstring": "frombytes",
        "Element.getiterator": "iter",
        "ElementTree.getiterator": "iter",
        "plistlib.readPlistFromBytes": "plistlib.loads",
        "plistlib.writePlistToBytes": "plistlib.dumps",
    },
    "3.10": {f"collections.{name}": f"collections.abc.{name}" for name in _ABSTRACT.split()},
    "3.11": {"inspect.getargspec": "inspect.getfullargspec"},
    "3.12": {
        "configparser.SafeConfigParser": "configparser.ConfigParser",
        "ConfigParser.readfp": "read_file",
        "RawConfigParser.readfp": "read_file",
        "*.assertEquals": "assertEqual",
        "*.assertNotEquals": "assertNotEqual",
        "*.assertAlmostEquals": "assertAlmostEqual",
        "*.assertRegexpMatches": "assertRegex",
        "*.assertNotRegexpMatches": "assertNotRegex",
        "*.assertRaisesRegexp": "assertRaisesRegex",
        "*.assert_": "assertTrue",
        "*.failUnless": "assertTrue",
        "*.failUnlessEqual": "assertEqual",
        "*.failIf": "assertFalse",
    },
    "3.14": {"pkgutil.find_loader": "importlib.util.find_spec"},
}
_ADVICE = {
    "3.8": {
        "cgi.escape": "Use `html.escape`, which also escapes quotes",
        "platform.linux_distribution": "Use `platform.freedesktop_os_release`",
    },
    "3.9": {
        "Element.getchildren": "Use `list(element)`",
        "HTMLParser.unescape": "Use `html.unescape`",
        "plistlib.readPlist": "Use `plistlib.load`",
        "plistlib.writePlist": "Use `plistlib.dump`",
    },
    "3.11": {
        "asyncio.coroutine": "Use `async def`",
        "inspect.formatargspec": "Use `str(inspect.signature(function))`",
        "gettext.lgettext": "Use `gettext.gettext`",
    },
    "3.12": {
        "imp": "Use `importlib`",
        "distutils": "Use `setuptools`, `packaging`, `shutil` or `sysconfig`",
        "asyncore": "Use `asyncio`",
        "asynchat": "Use `asyncio`",
        "smtpd": "Use the package `aiosmtpd`",
        "ssl.wrap_socket": "Use `ssl.SSLContext.wrap_socket`",
        "ssl.match_hostname": "Use `ssl.SSLContext.check_hostname`",
        "locale.format": "Use `locale.format_string`",
        "pkgutil.ImpImporter": "Use `importlib`",
        "*.assertDictContainsSubset": "Compare the dictionaries' `items()` with `<=`",
    },
    "3.13": {
        **dict.fromkeys(_DEAD_BATTERIES.split(), ""),
        "pipes": "Use `subprocess`, and `shlex.quote` for `pipes.quote`",
        "unittest.makeSuite": "Use `unittest.TestLoader.loadTestsFromTestCase`",
        "locale.resetlocale": 'Use `locale.setlocale(locale.LC_ALL, "")`',
    },
    "3.14": {
        f"ast.{name}": "Use `ast.Constant`"
        for name in ("Num", "Str", "Bytes", "NameConstant", "Ellipsis")
    },
}

REMOVALS = {
    name: Removal(version, successor)
    for version, own in _SUCCESSORS.items()
    for name, successor in own.items()
} | {
    name: Removal(version, advice=advice)
    for version, own in _ADVICE.items()
    for name, advice in own.items()
}
