import pytest

from ctx_lsp.core.modes import allows, extra_command
from ctx_lsp.core.settings import Mode


def test_the_last_matching_pattern_decides():
    mode = Mode(commands=["*", "!ctx.mark.*", "ctx.mark.list"])
    assert allows(mode, "ctx.back")
    assert allows(mode, "ctx.mark.list")
    assert not allows(mode, "ctx.mark.set")


@pytest.mark.parametrize("commands", [[], ["*", "!*"]])
def test_no_mode_locks_its_user_in(commands):
    mode = Mode(commands=commands)
    assert all(allows(mode, name) for name in ("ctx.status", "ctx.mode.switch", "ctx.forget"))
    assert not allows(mode, "ctx.back")


@pytest.mark.parametrize(
    ("patterns", "limit", "within"),
    [
        (["ctx.mark.*"], ["*"], True),
        (["*"], ["ctx.*"], True),
        (["*", "!ctx.note.*"], ["*", "!ctx.note.add"], True),
        (["ctx.status"], [], True),
        (["*"], ["*", "!ctx.note.add"], False),
        (["ctx.mark.*"], ["ctx.mark.set"], False),
        (["ctx.mark.*"], ["*", "!*.remove"], False),
    ],
)
def test_one_list_of_commands_within_another(patterns, limit, within):
    assert (extra_command(patterns, limit) is None) == within
