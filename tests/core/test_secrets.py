"""`«…»` marks exactly what must be blanked."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_lsp.core.secrets import MASK, PATTERNS, blank, holds_secret, is_secret_name, mask_value

BODY = "a1B2c3D4e5" * 4
HEX = "0123456789abcdef" * 2
GITHUB = "gh" + "p_" + BODY
BEGIN, END = (f"-----{edge} OPENSSH PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))


def token(*pieces):
    return f"use «{''.join(pieces)}» here"


SAMPLES = {
    "AWS access key": token("AK", "IA", "Q7" * 8),
    "GitHub token": token(GITHUB),
    "GitLab token": token("gl", "pat-", BODY),
    "Slack token": token("xo", "xb-", "1234567890-", BODY),
    "Stripe key": token("sk", "_live_", BODY),
    "OpenAI or Anthropic key": token("sk", "-ant-", "api03-", BODY),
    "Google key": token("AI", "za", BODY[:35]),
    "npm token": token("np", "m_", BODY[:36]),
    "PyPI token": token("py", "pi-Ag", BODY),
    "Hugging Face token": token("h", "f_", BODY[:34]),
    "SendGrid key": token("S", "G.", BODY[:22], ".", BODY),
    "Twilio key": token("S", "K", HEX),
    "DigitalOcean token": token("do", "p_v1_", HEX * 2),
    "Docker token": token("dckr", "_pat_", BODY),
    "Shopify token": token("shp", "at_", HEX),
    "Vault token": token("hv", "s.", BODY),
    "age key": token("AGE-SECRET", "-KEY-1", BODY.upper()),
    "JSON Web Token": token("ey", "JhbGciOiJub25lIn0.", "ey", "J", BODY, ".", BODY),
    "Private key": f"{BEGIN}\n«{BODY}»\n«{BODY}==»\n{END}\nafter",
    "PuTTY key": f"PuTTY-User-Key-File-3: x\nPrivate-Lines: 1\n«{BODY}»\nPrivate-MAC: 00",
    "URL password": "postgres://app:«hunter2x»@db.example:5432/app",
    "Webhook URL": "https://hooks.slack" + f".com/services/«T0/B0/{BODY}»",
    "Authorization header": "curl -H 'Authorization: «Basic dXNlcjpwdw==»' localhost",
    "Bearer token": "send('Bearer «abc123.def456»')",
    "curl password": "curl -s -u me:«hunter2x» localhost",
    "SQL password": "CREATE USER me IDENTIFIED BY '«hunter2x»';",
    "Literal under a secret name": 'password = "«hunter2x»"',
}

SECRETS = r"""
PASSWORD = '«it\'s»' # why
db_password: str = "«hunter2x»"
const apiKey: string | undefined = `«hunter2x»`;
let secret: &'static str = "«hunter2x»";
var password string = "«hunter2x»"
token := "«hunter2x»"
char password[16] = "«hunter2x»";
#define API_TOKEN "«hunter2x»"
connect(user="me", password="«hunter2x»", port=5432)
self._client_secret = b"«hunter2x»"
config["password"] = "«hunter2x»"
{"user":"me","Password":"«hunter2x»","port":1}
"{\"password\": \"«hunter2x»\"}"
'secret' => '«hunter2x»',
if password == "«hunter2x»":
password: «hunter2x»
  - pAssWord: «correct horse battery» # why
{user: me, password: «hunter2x»}
password = «swordfish»
password = «123456»
spring.datasource.password=«swordfish»
DB_PASSWORD=«hunter2x»
DB_PASSWORD=«ab(c),d»
DB_PASSWORD=«[ab]c»
DB_PASSWORD=«$2b$12$abc»
# DB_PASSWORD=«hunter2x»
export GITHUB_TOKEN=«swordfish» OTHER=1
PGPASSWORD=«swordfish» psql
  - "MYSQL_ROOT_PASSWORD=«swordfish»"
ENV API_KEY «swordfish»
SECRET_KEY_BASE=«swordfish»
//registry.example/:_authToken=«swordfish»
mysql --password=«x» --user me
mysql --password «hunter2x» --user me
run(["tool", "--token", "«hunter2x»"])
Server=db;Password=«swordfish»;User=me
https://example.com/?access_token=«swordfish»&page=2
https://example.com/?token=«swordfish»
redis://:«p@ss/word»@localhost
X-Api-Key: «swordfish»
<password>«hunter2x»</password>
<db:Password kind="plain">«hunter2x»</db:Password>
<login password="«hunter2x»"/>
<add key="ApiKey" value="«hunter2x»"/>
os.getenv("DB_PASSWORD", "«hunter2x»")
password = os.environ.get("DB", "«hunter2x»")
const token = process.env.TOKEN || "«hunter2x»"
${DB_PASSWORD:-«hunter2x»}
password = SecretStr("«hunter2x»")
password: str = Field(default="«hunter2x»")
password: str = os.getenv("DB", "«hunter2x»")
std::string password{"«hunter2x»"};
client.setPassword("«hunter2x»");
api_keys = ["«one»", "«two»"]
"credentials": {"user": "«me»", "pin": "«1»"}, "port": "80"
machine example.com login me password «hunter2x»
CREATE USER me WITH PASSWORD '«hunter2x»';
password: «no way in 123»
password: «ab(c)d»
auth: «swordfish» # why
token: «Basic dXNlcjpwdw==»
login password: «hunter2x» user="me"
{a:1,token:«ab1»,b:2}
password = "«never closed»
名前 = "İ😀"; password = "«пароль😀»"; x = 1
""".strip().splitlines()

SEVERAL_LINES = [
    'secret = """\n«one»\n«two»\n"""\nafter = 1',
    'password =\n    "«hunter2x»"\nafter = 1',
    'password = \\\n    "«hunter2x»"',
    'token = (\n    "«one»"\n    "«two»"\n)\nafter = "x"',
    'token = "«one»" + "«two»"',
    '"password":\n  "«hunter2x»",',
    "password:\n  «hunter2x»\nuser: me",
    "db:\n  password: |\n    «one»\n\n    «two: 2»\n  user: me",
    "secrets:\n  db: «hunter2x»\n  more:\n    - «one»\nuser: me",
    "- name: DB_PASSWORD\n  value: «hunter2x»\n- name: USER\n  value: me",
    "<password>\n«  hunter2x»\n</password>",
    "password = <<EOF\n«hunter2x»\nEOF\nafter",
    f"{BEGIN}\n«Proc-Type: 4,ENCRYPTED»\n\n«{BODY}»\n«{BODY}»\n\ndef after(): pass",
    f'pem = "{BEGIN}«\\n{BODY}\\n{BODY}\\n»{END}\\n"',
    "-----BEGIN PGP PRIVATE " + f"KEY BLOCK-----\n\n«{BODY}»\n«=abcd»\n-----END PGP",
    f'text = "first\\n«{GITHUB}»"',
]

ORDINARY = r"""
token = next_token()
token = tokens[index]
token = await fetch(url)
max_tokens = 5000
token_type = "bearer"
password_file = "/run/pw"
tokenizer = "bert"
password = None
password: str
password: Optional[str] = None
def login(user: str, password: str) -> Token:
def parse(token: Node, secret=None):
connect(password=password, token=self.token)
self.password = password
password = args.password
const token = other;
password = os.environ["DB_PASSWORD"]
password = input("Password: ")
print("token:", token)
DB_PASSWORD=$OTHER
password: ${{ secrets.DB }}
if token == other:
for key, value in items:
key = "name"
author = "Someone"
passed = "yes"
fields = ["password", "user"]
tokens.map(token => token.text)
token.text = "word"
    token = prior.scope
token = state.push("open", "a")
TOKEN=fetch_token()
Use `--password=` here.
The bearer instrument is a token of trust.
auth: login flow is broken
Keep the token: never log it.
http://localhost:8080/@scope/name
ssh://git@example.com:22/repo
task-management-and-scheduling-overview
commit 0123456789abcdef0123456789abcdef01234567
""".strip().splitlines()


def check(marked):
    text = marked.replace("«", "").replace("»", "")
    expected = re.sub("«(.*?)»", lambda secret: "*" * len(secret[1]), marked)
    assert blank(text) == expected
    assert blank(expected) == expected


@pytest.mark.parametrize("name", PATTERNS)
def test_each_pattern_blanks_its_sample(name):
    check(SAMPLES[name])


@pytest.mark.parametrize("marked", [*SECRETS, *SEVERAL_LINES, *ORDINARY, "if token:\n    go(1)"])
def test_secrets_go_and_code_stays(marked):
    check(marked)
    for newline in ("\n", "\r\n"):
        check(f"before = 1\n{marked}\n".replace("\n", newline))


def test_a_byte_order_mark_hides_nothing():
    check("\ufeffpassword: «correct horse»")


def test_a_line_does_not_depend_on_its_neighbours():
    check("\n".join(SECRETS + ORDINARY))


PIECES = ["password", "token", "--", "=", ":", " ", "\n", "\r\n", '"', "'", '"""', "\\", "(", ")"]
PIECES += ["[", "]", "<", ">", "x1", "é", "\ud800", "*", "://", "@", ",", "#", GITHUB, BEGIN, END]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_blanking_only_turns_characters_into_stars_and_is_final(text):
    blanked = blank(text)
    for old, new in zip(text, blanked, strict=True):
        assert new == old or (new == "*" and old not in "\r\n")
    assert blank(blanked) == blanked


@pytest.mark.parametrize(
    "name", ["Password", "DB_PASS", "apiKey", "APIKEY", "x-api-key", "db.pwd", "token2", "secrets"]
)
def test_secret_names(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name", ["", "key", "max_tokens", "tokenizer", "tokenType", "bypass", "author", "secretary"]
)
def test_ordinary_names(name):
    assert not is_secret_name(name)


def test_values_are_masked_at_any_depth_and_at_one_length():
    value = {
        "db": [{"Password": {"old": 1}, "port": 5432, "url": "db://me:x@host"}],
        GITHUB: None,
        "argv": ["--token", "x", "*.py"],
    }
    assert mask_value("config", value) == {
        "db": [{"Password": MASK, "port": 5432, "url": f"db://me:{MASK}@host"}],
        MASK: None,
        "argv": ["--token", MASK, "*.py"],
    }
    assert mask_value("api_key", 12345) == MASK


def test_holds_secret():
    assert holds_secret("token", "x")
    assert holds_secret(GITHUB, 1)
    assert holds_secret("db", {"a": [{"secret": 1}]})
    assert not holds_secret("build", {"a": ["make", 1.5, None, float("nan")], "b": ("x",)})
