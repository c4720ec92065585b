import base64
import json
import reprlib
import time
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from regreen_memory import Hunk, body_of
from regreen_memory.masking import Gate
from regreen_memory.masking.masks import filled, hidden_in
from regreen_memory.masking.values import secrets_in

# Put together here, so that no scanner takes this file for a leak.
KEY = "Ab3" * 12
redact = Gate().stored


@pytest.mark.parametrize(
    "text",
    [
        *(f"key {prefix}{KEY}" for prefix in ("sk-", "sk-ant-", "ghp_", "xoxb-", "glpat-", "hf_")),
        f"eyJ{KEY}.{KEY}.{KEY}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{KEY}\n-----END RSA PRIVATE KEY-----",
        f"postgres://app:{KEY}@db/shop",
        f"dial root:{KEY}@tcp(db)/shop",
        f"jdbc:oracle:thin:scott/{KEY}@db:1521:orcl",
        f"redis://:p@{KEY}@cache",
        f"Authorization: Bearer {KEY}",
        f"{{'Authorization': 'Basic {KEY}'}}",
        f'PASSWORD = "{KEY}"',
        f'password: str = "{KEY}"',
        f'{{"api_key": "{KEY}"}}',
        f"export DB_PASSWORD={KEY}",
        f"aws_secret_access_key = {KEY}/x",
        f"password: {KEY}",
        f"GET /a?access_token={KEY}&page=2",
        f"mysql --password {KEY}",
        f"the password is {KEY}",
        f"assert 'ghp_{KEY[:8]}...{KEY[:13]}' == 'x'",
        f"'-----BEGIN PRIVATE KEY-----\\n{KEY}\\n{KEY[:6]}==\\n-----END PRIVATE KEY-----'",
    ],
)
def test_secrets_go(text):
    assert "Ab3" not in redact(text)
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "password = read_password(user)",
        "connect(password=password, token=self.token)",
        "secret = settings.SECRET_KEY",
        "secret = base64.b64decode(text)",
        "token = tokens[0]",
        "token = next(tokens)",
        'login("kim", password="hunter2")',
        'client = Client(api_key="test-key-123", token="not-a-real-token")',
        "self.password = password1",
        "password: bytes32",
        'TOKEN=re.compile("a+")',
        "DEBUG=true PORT=5432 ENV=development MAX_TOKEN=100",
        "postgres://postgres:postgres@localhost/test",
        'f"postgres://{user}:{password}@{host}"',
        'if key.startswith("-----BEGIN PRIVATE KEY-----"):\n    return load_pem_private_key(key)',
        "The bearer of the secret is not the password owner.",
        "hf_hub_download_with_retries(npm_config_registry_address)",
        "if token == 'SELECT':",
        "password: str | None = None",
        'api_key = os.environ["API_KEY"]',
        "https://example.com:8080/home/page/a@b",
        "the task-queue-for-background-jobs is sk-learn's",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    ],
)
def test_code_stays(text):
    assert redact(text) == text


SECRET = "Zq8/x'k\"P3+w\\9é&Lm2Vb7Tn5Rc1Yd4"
PIECES = {piece for at in range(len(SECRET)) if len(piece := SECRET[at : at + 4]) == 4}


@pytest.mark.parametrize(
    "text",
    [
        f"login failed for {SECRET}.",
        *(repr(SECRET), repr(SECRET.encode()), repr(repr(SECRET))),
        *(json.dumps({"a": SECRET}), repr(json.dumps([SECRET], ensure_ascii=False))),
        *(f"/login?as={quote(SECRET)}", quote_plus(SECRET)),
        reprlib.repr(SECRET),
        f"assert ('db', '{SECRET[:5]}...{SECRET[-6:]}') == ()",
        f"key='{SECRET[:4]}…",
        f"Skipping 18 identical leading characters in diff\n- {SECRET[-11:]}\n+ {SECRET[-11:-1]}x",
        SECRET[:15],
    ],
)
def test_a_known_value_goes_however_it_arrives(text):
    masked = Gate([SECRET]).masked(text)
    assert "[redacted]" in masked
    assert not [piece for piece in PIECES if piece in masked]


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_known_value_goes_from_base64(user):
    encoded = base64.b64encode(f"{user}:swordfish99".encode()).decode()
    left = Gate(["swordfish99"]).masked(f"sent {encoded}").removeprefix("sent ")
    assert len(left.replace("[redacted]", "").rstrip("=")) <= 7


def test_words_that_a_secret_shares_with_prose_stay():
    gate = Gate(["django-insecure-k9#x2!mq7@w4z", "my-long-password-for-mail", "tiger", "sunshine"])
    text = "Import django: the password is insecure, as a tiger in the sunshines... is long"
    assert gate.masked(text) == text
    assert gate.masked("('tiger', sunshine)") == "('[redacted]', [redacted])"


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("DB_PASSWORD", "swordfish", "swordfish"),
        ("PGPASSWORD", "two words", "two words"),
        ("MYSQL_PWD", "48151623", "48151623"),
        ("stripeKey", "abcdef", "abcdef"),
        ("AWS_SECRET_ACCESS_KEY", f"/{KEY}/x", f"/{KEY}/x"),
        ("AUTHORIZATION", "Bearer opensesame", "opensesame"),
        ("TWILIO_SID", "AC2f3a9c1e07b5d4a6", "AC2f3a9c1e07b5d4a6"),
        ("DATABASE_URL", "postgres://app:p%40ssing@db/app", "p@ssing"),
        ("DATABASE_URL", "mysql://app:sword/fish@db/app", "sword/fish"),
        ("SENTRY", f"https://{KEY}@sentry.example/1", KEY),
        ("HOOK", f"https://chat.example/services/{KEY}", KEY),
        ("CONNECTION", "Server=db;User=app;Password=swordfish;", "swordfish"),
        ("ACCOUNT", '{"type": "service_account", "client_secret": "swordfish"}', "swordfish"),
    ],
)
def test_which_values_are_secrets(name, value, secret):
    assert secret in secrets_in([(name, value)])


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        *((name, "sunflower", "sunflower") for name in ("DBPASS", "SSHPASS", "SECRETKEY", "DBPWD")),
        ("ADMIN_PASSWORD", "/Xy7kq-2m", "/Xy7kq-2m"),
        ("ADMIN_PASSWORD", "/Xy7/kq2m", "/Xy7/kq2m"),
        ("ORACLE", "jdbc:oracle:thin:scott/T1ger_pw9@db:1521:orcl", "T1ger_pw9"),
        ("ORACLE", "scott/sunflower@//db/orcl", "sunflower"),
        ("MYSQL", "root:Wint3r!p@w@tcp(db:3306)/x", "Wint3r!p@w"),
        ("BASIC_AUTH", "admin:sunflower", "sunflower"),
        ("BASIC_AUTH", "kim:daffodil,ann:sunflower", "sunflower"),
    ],
)
def test_which_values_of_the_environment_are_secrets(name, value, secret):
    assert secret in secrets_in([(name, value)], by_name_only=True)


@pytest.mark.parametrize(
    "value", ["Summ3r-rain", "gr33n-Otter", "Summer2024", "no!way", "/Xy7kq-2m"]
)
def test_in_an_env_file_an_odd_value_is_a_secret_under_any_name(value):
    assert secrets_in([("WIFI", value)]) == {value}
    assert secrets_in([("WIFI", value)], by_name_only=True) == set()


def test_ordinary_settings_are_no_secrets():
    lines = """
        DEBUG=true PORT=5432 ENV=development PWD=/srv/shop OLDPWD=/srv SSH_AUTH_SOCK=/tmp/a1B2c3D4e5
        TOKENIZERS_PARALLELISM=false MAX_TOKENS=4096 TOKEN_TTL=86400 AUTH_BACKEND=ldap KEYBOARD=uk
        SECRET_KEY=changeme DB_PASSWORD=postgres DB_USER=shopper SHOP_PASSWORD=shopper API_KEY=
        KEY_FILE=keys/a.pem GOOGLE_APPLICATION_CREDENTIALS=/etc/a.json MODEL=gpt-4o-mini-2024-07-18
        HOST=db1a2b3c4d5e6f.example.com REGION=us-east-1 SORT_KEY=created_at USE_AUTH=True
        GIT_CONFIG_KEY_0=safe.directory URL=https://example.com/api/v2 GIT_AUTHOR_NAME=Kimberly
        BYPASS_CACHE=1 CACHE_BYPASS=always COMPASS=north GIT_ASKPASS=echo MONKEY=patched WAIT=1500ms
        DB_PASSWORD=/run/secrets/db LANG=en_US.UTF-8 TZ=Europe/Zürich STORE=sqlite3 ROOT=/api2
        DB_NAME=shop2024 CACHE=redis1:6379 ADMINS=kim1@example.com,ann@example.com ACCENT=#1a2b3c
        CONTACT=mailto:kimberly@example.com USES=actions/checkout@v4 SINCE=2024-01-01T10:00:00Z
    """
    assert secrets_in([line.split("=") for line in lines.split()]) == set()
    assert secrets_in([("GREETING", "Welcome back, player1!")]) == set()
    assert secrets_in([("GITHUB_SHA", "3f786850e387550fdab8")], by_name_only=True) == set()


def test_a_sealed_file_gets_back_the_secrets_that_still_stand():
    gate, old = Gate(), f'A = "ghp_{KEY}", 1\nB = "ghp_{KEY}x"\n'
    sealed = gate.sealed(old)
    assert "Ab3" not in sealed
    assert gate.unsealed(sealed, f'B, A = "ghp_{KEY}x", "ghp_{KEY}"') == old


def test_a_stored_line_is_filled_from_todays_line_or_not_at_all():
    hidden = hidden_in('f("[redacted]", "~/a", 1)', 'f("key", "/home/kim/a", 1)')
    assert filled(['f("[redacted]", "~/a", 2)'], hidden) == ['f("key", "/home/kim/a", 2)']
    assert hidden_in('f("[redacted]", 1)', 'f("key", 2)') is None
    assert hidden_in('f("~/a")', 'f("/etc/a")') is None
    assert filled(["[redacted]"], hidden_in("[redacted], [redacted]", "a, b")) is None


@pytest.mark.parametrize(
    "piece", ["password=", "sk-", "://a:", "x...", SECRET[:9], "token: '", "A"]
)
def test_repetitive_text_does_not_hang_it(piece):
    start = time.process_time()
    Gate([SECRET]).stored("-----BEGIN PRIVATE KEY-----" + piece * (100_000 // len(piece)))
    assert time.process_time() - start < 10


def test_home_paths_go():
    text = rf"{Path.home()}/a.py /home/kim/b.py /Users/kim/c.py C:\Users\Kim Lee\d.py"
    assert redact(text) == r"~/a.py ~/b.py ~/c.py ~\d.py"


def test_no_file_gets_a_secret(book):
    secret = f"ghp_{KEY}"
    hunks = [Hunk("a.py", "f", ("-x = 1", f"+x = '{secret}'"))]
    fields = {"tags": (secret,), "environment": {"db_password": KEY}, "source": secret}
    note = book.add(f"Leaked {secret}", body_of(secret, hunks=hunks), **fields)
    book.recall("Leaked")
    files = [path for path in book.folders.root.parent.rglob("*") if path.is_file()]
    assert Path(note.path) in files
    assert not [path for path in files if b"ab3" in (bytes(path) + path.read_bytes()).lower()]
    assert note.diff and not note.hunks
