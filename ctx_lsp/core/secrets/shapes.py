"""Secrets that a vendor's prefix, a format or a program's options give away."""

from ctx_lsp.core.secrets.prose import COMMON_WORD

TOKEN = (
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"  # also after an escape
    r"(?:A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}|(?:gh[pousr]|github_pat|whsec)_\w{20}|SK[0-9a-f]{32}"
    r"|(?:gl(?:pat|dt|rt|ptt|cbt|oas)-|ya29\.)[\w.-]{20}|(?:xox[abeoprs]|xapp-\d)-[\w-]{10}"
    r"|[sr]k_(?:live|test)_\w{12}|sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12}"
    r"|(?:sk-|AGE-SECRET-KEY-1)[A-Za-z0-9]{20}|(?:npm|hf)_[A-Za-z0-9]{30}|AIza[\w-]{30}"
    r"|(?:GOCSPX-|pypi-Ag|dckr_pat_)[\w-]{20}|SG\.[\w-]{16,40}\.[\w-]{16}|hv[sbr]\.[\w-]{24}"
    r"|(?:do[opr]_v1|shp(?:at|ca|pa|ss))_[0-9a-f]{32}|(?<!-)eyJ[\w-]{8,2000}+\.[\w-]{8,}\.?)[\w-]*+"
)

_PASS, _CRED, _KEY, _AUTH, _BEARER = "p(?:ass|w)", "c(?:re[td]|ures)", "ke[ny]", "auth", "bearer"
NAME_CUES = _PASS, _CRED, _KEY, _AUTH, _BEARER  # every secret name has one of these in it
_CREDENTIAL = r"[\w.~+/=*-]"
_KEY_LINE = r"""[\w-]++: [^\r\n]*+|["'#>/ ]*+[a-z0-9+/=*]++(?:\\n)?["', +\\]*+(?![^\r\n])"""
_PRIVATE_KEY = (
    r"--- ?begin [a-z0-9 ]{0,30}private key(?: block)? ?-{4,5}"
    r"((?:[^-]{1,100}+|-(?!---)){0,400}+(?=-{4,5} ?end )"
    rf"|[^\r\n]*+(?:\s++(?:{_KEY_LINE})){{0,9999}}+)"  # with no end, while lines look like a key's
)
# `host:80/a@b` is a port and a path, unless the scheme has no such paths and `host` may be a user.
_NO_PATHS = "".join(f"(?<!{end}://)" for end in ("tp", "tps", "ws", "wss", "docker", "oci", "ssh"))
_USER = r"""[^\s:/"'<>]{0,200}+:(?!\d{1,5}[/?#,])"""
_ANY_USER = rf"{_NO_PATHS}(?!localhost:)[\w-]{{0,200}}+:(?=[^\s=@]{{1,300}}+@)"
_SCHEME = f"(?:basic|bearer|token|bot|apikey|negotiate) (?!{COMMON_WORD})"
_SECOND = r"""\w{0,9}(?: ?= ?)?[(\[][^\s,()]{1,80}+, ?b?\\?["']([^\s"'\\]++)\\?["'][)\]]"""
# Each runs on the text in lower case, if its cue occurs there, and its last group is the secret.
# A distinct cue costs one pass over the text, so they are few and shared.
CUED = (
    (_KEY, _PRIVATE_KEY),
    (_KEY, r"-lines: (?<=private-lines: )\d++((?:\s++[a-z0-9+/=]++(?!\S))++)"),  # PuTTY
    ("://", rf"""://(?:{_USER}|{_ANY_USER})([^\s"']{{1,300}})@"""),
    ("://", r"://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]++)"),
    (r"@(?:tcp|unix|)\(", r""":([^\s:"']{1,100}?)@(?:tcp|unix|)\("""),
    (_AUTH, rf"""zation(?<=authorization)["'\]]{{0,2}} ?[:=,]? ?["']?({_SCHEME}{_CREDENTIAL}++)"""),
    (_BEARER, rf"bearer (?=[a-z]{{0,15}}[\d_=-]|{_CREDENTIAL}{{16}})({_CREDENTIAL}{{8,}}+)"),
    ("fied by", r"""identified(?<!(?: is|are| be|ely) identified) by ["']([^\r\n"']++)"""),
    (
        "echo ",
        r"""echo (?:-n )?["']?(?:\w+:)?([^\s"'$|]{1,99}+)["']? ?\| ?(?:sudo -s|.{0,99}passw)""",
    ),
    *((cue, cue + _SECOND) for cue in (_AUTH, _CRED, "login")),  # login(user, "x")
)
_IS = r"""(?:\\?["']\]?)?(?:(?: ?[=:]|,) {0,40}\\?["']|=)(?![\w-]*(?:[.(,]|key)|[a-z]+_|[$%{<])"""
_DATA = r'data(?<!metadata)"?:(\s?\{[^{}]*+|\n( +).*(?:\n+\3.*)*+)'
# The same for files alone, where a mistake costs no word of the user's own: `MAPS_KEY = "x"`, a
# table with a column of passwords, a Kubernetes Secret's data, and a notebook's outputs.
CUED_IN_FILES = (
    (_KEY, rf"""_key(?<!cache_key)(?<!public_key)(?<!storage_key){_IS}([^\s"'\\]{{12,}}+)"""),
    (_PASS, r'\A(?=.{0,999}passw(?:or)?d\b)[\w"]++(?:[,;\t][\w" ]++)++\n((?s:.*))'),
    (r'kind"?: ?"?secret\b', rf"kind: configmap(?:\n(?!---).*)*+()|{_DATA}"),
    ('"cell_type"', r'"outputs": ?\[(?!\])((?:[^"]++|"(?!source"|cell_type")[^"]*+")*+)'),
)

_VALUE = r"""(?:[ =]|["'],\s{0,80}+)?["']?"""
_OPTIONS = {  # that mean a password only to some programs
    "curl|https?(?= )": rf"(?:-[A-Za-z]{{0,6}}?[uUa]|--(?:proxy-)?user){_VALUE}[\w.@-]{{0,99}}+:",
    r"(?:mysql|mariadb)\w*|7za?": r"""-p["']?(?!,)""",
    r"login(?= ?\S* -)|mongo\w*|sshpass": f"-p{_VALUE}",
    "sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub": f"-P{_VALUE}",
    "redis-cli|valkey-cli": f"-a{_VALUE}",
    r"ldap\w+": f"-w{_VALUE}",
    "htpasswd": r"""-\w*b\w* \S+ \S+ ["']?""",
    "smbclient": rf"-U{_VALUE}[\w.\\/-]+%",
}
FLAG_CUE = r"""-(?<=[ "']-)-?[a-z]"""
PROGRAM = rf"""\b(?:{"|".join(f"({name})" for name in _OPTIONS)})(?:\.exe)?(?= |["'],)"""
_ARGUMENTS = r"""(?:(?![|;&] )[^\r\n]|(?<=[\\,])\r?\n){0,300}?(?<=[\s"'])"""
_PASSWORD = rf"""(?!{COMMON_WORD}|[-<]|\$[({{A-Z])((?<=")[^\r\n"]++|(?<=')[^\r\n']++|[^\s"'`]++)"""
AFTER_PROGRAM = [f"{_ARGUMENTS}{option}{_PASSWORD}" for option in _OPTIONS.values()]
