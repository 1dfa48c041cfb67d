"""Which files leave no trace: keys and password stores always, and the user's patterns."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

# Shell patterns in lower case. One with a slash is matched against the end of the whole path.
BUILT_IN_FILES = {
    "Environment files": ".env* *.env .flaskenv .dev.vars",
    "Keys and certificates": (
        "*.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.keytab"
        " id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key"
    ),
    "Credentials": (
        "credentials credentials.json credentials.toml credentials.yml credentials.yaml"
        " credentials.ini credentials.xml credentials.csv credentials.db credentials.tfrc.json"
        " *_credentials.json *-credentials.json client_secret*.json service-account*.json"
        " .credentials* .git-credentials .netrc _netrc .authinfo .npmrc .pypirc .pgpass"
        " pgpass.conf .my.cnf .htpasswd .s3cfg .boto .dockercfg .vault-token kubeconfig"
        " *.kubeconfig rclone.conf *.tfvars *.tfvars.json *.tfstate *.tfstate.backup"
        " .docker/config.json .kube/config gh/hosts.yml sops/age/keys.txt etc/shadow etc/gshadow"
    ),
    "Secrets files": (
        ".secret .secrets *.secret *.secrets secrets.json secrets.toml secrets.yml secrets.yaml"
        " .vault_pass* .vault-pass* vault.yml vault.yaml *.sops.* *.dec.yaml *.dec.json"
    ),
    "Password stores": "*.gpg *.pgp *.age *.kdbx *.kdb *.psafe3 *.keychain *.keychain-db",
}
BUILT_IN_FOLDERS = (
    ".git .hg .svn .ssh .gnupg .aws .azure .password-store .env .envs .secrets .config/gcloud"
    " run/secrets"
)
# Programs that decrypt into a temporary file for an editor name it in their own way.
_DECRYPTED = (
    r"/(?:shm|te?mp|t|volumes/[^/]+)/(?:pass(?:age)?\.|gopass-edit)[^/]+/",  # pass and its kin
    r"/ansible-local-[^/]+/",  # ansible-vault
    r"^(?:/private)?/(?:tmp|var/folders/.*/t)/\d{6,10}/[^/]+$",  # sops
    r"/appdata/local/temp/\d{6,10}/[^/]+$",  # sops on Windows
    r"/kubectl-edit-[^/]+$",
    r"/\d[^/]*[.-]credentials\.yml$",  # Rails
)
_BACKUP_ENDINGS = re.compile(r"(?:[~#]|\.(?:bak|old|orig|swp|tmp))$")


@cache
def _built_in() -> Callable[[str], bool]:
    files = [pattern for group in BUILT_IN_FILES.values() for pattern in group.split()]
    # Only the few true wildcards go into an expression, which is slow to compile.
    names = {pattern for pattern in files if "*" not in pattern}
    endings = tuple(p[1:] for p in files if p.rfind("*") == 0)
    endings += tuple(f"/{pattern}" for pattern in names)
    wildcards = re.compile("|".join(fnmatch.translate(p) for p in files if p.rfind("*") > 0))
    folders = [f"/{folder}/" for folder in BUILT_IN_FOLDERS.split()]
    decrypted = re.compile("|".join(_DECRYPTED))

    def matches(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        name = _BACKUP_ENDINGS.sub("", name).lstrip("#")
        return bool(
            f"{folder}/{name}".endswith(endings)
            or wildcards.match(name)
            or name == ".git"  # a worktree's is a file
            or any(part in path for part in folders)
            or decrypted.search(path)
        )

    return matches


def _folded(path: str) -> str:
    """macOS may spell an accent as a character of its own."""
    return unicodedata.normalize("NFC", path).lower()


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Match paths against gitignore patterns, in any case. A malformed one is a ValueError."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(map(_folded, patterns))
    except re.error as error:
        raise ValueError(str(error)) from error
    return lambda path: spec.match_file(_folded(path))


class Exclusions:
    """`root` and `home` are absolute POSIX paths. They let `~/` patterns and the built-in
    folders reach a project that lies inside one."""

    def __init__(self, patterns: Sequence[str], root: str = "", home: str = "") -> None:
        self.patterns = tuple(patterns)
        self._root = _folded(root).rstrip("/")
        self._home = _folded(home).rstrip("/") + "/"
        spelled = [short for pattern in patterns for short in (pattern, self._shortened(pattern))]
        self._anywhere = path_matcher(spelled)
        self._in_home = path_matcher([p for p in spelled if p.startswith(("~/", "!~/"))])
        self._remembered = lru_cache(maxsize=4096)(self._decide)

    def matches(self, path: str) -> bool:
        """Whether the file at a project-relative or absolute POSIX path is excluded."""
        return self._remembered(path)

    def _shortened(self, pattern: str) -> str:
        """To git a leading / is the project's root, but users also paste whole paths."""
        for folder, short in ((self._home, "~/"), (f"{self._root}/", "/")):
            if folder != "/" and _folded(pattern).startswith(folder):
                return short + _folded(pattern)[len(folder) :]
        return pattern

    def _decide(self, path: str) -> bool:
        path = _folded(path)
        is_absolute = path.startswith("/") or path[1:3] == ":/"
        whole = path if is_absolute else f"{self._root}/{path}"
        return (
            _built_in()(whole)
            or self._anywhere(path.removeprefix(f"{self._root}/"))
            or (whole.startswith(self._home) and self._in_home(f"~/{whole[len(self._home) :]}"))
        )
