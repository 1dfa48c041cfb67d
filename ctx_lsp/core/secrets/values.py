"""Finds the items of a JSON object or list that a neighbouring item names as a secret."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ctx_lsp.core.secrets.names import is_secret_name

_LABEL = r"(?i)(?:name|key|label|header|field|variable)$"
_CONTENT = r"(?i)(?:values?|^val|^content|^default|^data)$"
_FOLDERS = ("auth", "credentials", "secrets", "tokens")  # `["auth", "billing"]` is no pair
# Options that mean a password only to some programs. The secret is what follows the match.
_OPTIONS = {
    "curl": r"(?:-[A-Za-z]{0,6}?[uU] ?|--(?:proxy-)?user[ =])[^: ]*+:",
    "http": r"-a ?[^: ]*+:",
    "login": r"-p[ =]",  # docker, helm, oc, az
    "mariadb": r"-p(?! )",
    "mongosh": r"-p ",
    "mysql": r"-p(?! )",
    "mysqldump": r"-p(?! )",
    "redis-cli": r"-a ",
    "sshpass": r"-p ?",
}


def named_members(members: Mapping[str, object]) -> set[str]:
    """`value` in `{"name": "DB_PASSWORD", "value": "x"}`."""
    is_labelled = any(
        isinstance(item, str) and re.search(_LABEL, key) and is_secret_name(item)
        for key, item in members.items()
    )
    return {key for key in members if re.search(_CONTENT, key)} if is_labelled else set()


def named_items(items: Sequence[object], is_row: bool) -> dict[int, int]:
    """The indexes of the secret items, each with how many of its first characters are harmless.
    `is_row` says that the list is in a list, where two items are likely a name and its value."""
    words = [item if isinstance(item, str) else "" for item in items]
    found = dict(_option_values(words))
    for index, word in enumerate(words[:-1]):
        is_pair = len(words) == 2 and (is_row or word not in _FOLDERS)
        is_pair |= index > 0 and words[index - 1] == "set"
        shape = r"--?[\w-]+|[\w.-]+" if is_pair else r"--?[\w-]+"
        # Only the last part counts, or `token.py` would hide the file after it.
        if re.fullmatch(shape, word) and is_secret_name(word.rpartition(".")[2]):
            found[index + 1] = 0
    return found


def _option_values(words: list[str]) -> Iterator[tuple[int, int]]:
    option = None
    for index, word in enumerate(words):
        program = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
        if program in _OPTIONS and not (option and words[index - 1].startswith("-")):
            option = _OPTIONS[program]
        elif option and (found := re.match(option, " ".join(words[index : index + 2]))):
            if found.end() < len(word):
                yield index, found.end()
            elif found.end() > len(word):
                yield index + 1, found.end() - len(word) - 1
