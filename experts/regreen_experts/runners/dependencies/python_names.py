"""Well-known Python packages whose names can't be told from an import or from an error."""

_SAME = """aiohttp anyio arrow boto3 celery click cryptography django faker fastapi flask freezegun
    httpx hypothesis jinja2 jsonschema lxml markdown matplotlib numpy openpyxl orjson packaging
    pandas pendulum psutil pydantic pymongo pytz redis requests responses rich scipy setuptools
    simplejson six sqlalchemy starlette structlog tabulate tenacity toml tomli torch tqdm typer
    typing_extensions ujson urllib3 uvicorn werkzeug xmltodict"""

DISTRIBUTIONS = {name: name.replace("_", "-") for name in _SAME.split()} | {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "corsheaders": "django-cors-headers",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python opencv-python-headless opencv-contrib-python",
    "dateutil": "python-dateutil",
    "django_filters": "django-filter",
    "dns": "dnspython",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "factory": "factory-boy",
    "fitz": "pymupdf",
    "git": "GitPython",
    "grpc": "grpcio",
    "jose": "python-jose",
    "jwt": "PyJWT",
    "magic": "python-magic",
    "markdown_it": "markdown-it-py",
    "multipart": "python-multipart",
    "MySQLdb": "mysqlclient",
    "nacl": "PyNaCl",
    "OpenSSL": "pyOpenSSL",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "psycopg2": "psycopg2-binary",
    "rest_framework": "djangorestframework",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "websocket": "websocket-client",
    "win32api": "pywin32",
    "yaml": "PyYAML",
    "zmq": "pyzmq",
}
"""By top module. Of several, the first is the usual one."""


def _fixtures(names: str) -> str:
    return rf"FixtureLookupError: \('({names})'"


def _options(names: str) -> str:
    return rf"unrecognized arguments:.* ({names})\b"


PLUG_INS = {
    "pytest": r"has no pytest\b",
    "pytest-asyncio": r"async def functions are not natively supported|option: asyncio_mode",
    "pytest-benchmark": _fixtures("benchmark"),
    "pytest-cov": _options("--cov"),
    "pytest-django": _fixtures(r"admin_client|django_\w+|transactional_db")
    + "|"
    + _options("--ds"),
    "pytest-httpserver": _fixtures("httpserver"),
    "pytest-httpx": _fixtures("httpx_mock"),
    "pytest-mock": _fixtures("mocker"),
    "pytest-timeout": _options("--timeout"),
    "pytest-xdist": _options("-n|--numprocesses|--dist"),
    "requests-mock": _fixtures("requests_mock"),
    "respx": _fixtures("respx_mock"),
    "time-machine": _fixtures("time_machine"),
}
"""For each, a pattern for the error that its absence gives."""
