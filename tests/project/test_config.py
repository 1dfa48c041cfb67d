import json
import re
import tomllib

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_lsp.project.config import Configuration
from ctx_lsp.project.config.keys import declared_keys, spelled_out
from ctx_lsp.project.config.schema import schema
from ctx_lsp.project.home import user_config_path
from tests.support.config_files import edit, loaded, write_project, write_user
from tests.support.generate_settings import DOCS, generated

EXCLUDING = '[privacy]\nexclude = ["journal/"]\n'


def test_it_works_unconfigured_and_writes_nothing(tmp_path):
    configuration = Configuration(tmp_path)
    assert list(configuration.settings.modes) == ["code", "debug", "review", "private"]
    assert (configuration.problems, configuration.paused) == ([], False)
    assert not configuration.reload()
    assert not list(tmp_path.iterdir())


def test_later_wins_key_by_key(tmp_path):
    write_user("[trail]\nmax_stops = 5\njump_lines = 5\n[restore]\nmax_files = 5")
    write_project(tmp_path, "[trail]\nmax_stops = 6\njump_lines = 6")
    configuration = Configuration(tmp_path)
    configuration.set_editor_settings({"trail": {"jump_lines": 7}})
    assert {
        ("restore.on_start", "offer", "default"),
        ("restore.max_files", 5, str(user_config_path())),
        ("trail.max_stops", 6, str(tmp_path / ".ctx-lsp.toml")),
        ("trail.jump_lines", 7, "editor settings"),
    } <= {row for row in configuration.sources() if not isinstance(row[1], list)}


@pytest.mark.parametrize("raw", [None, {}, [], {"trail": []}, {"trail": {"max_stops": None}}])
def test_editors_spell_nothing_in_many_ways(raw):
    configuration = Configuration(None)
    configuration.set_editor_settings({"trail": {"max_stops": 5}})
    configuration.set_editor_settings(raw)
    assert (configuration.settings.trail.max_stops, configuration.problems) == (1000, [])


def test_reload_reports_real_changes_only():
    configuration = Configuration(None)
    assert edit(configuration, EXCLUDING)
    assert configuration.exclusions.matches("journal/today.md")
    assert not edit(configuration, EXCLUDING + "# a comment")
    user_config_path().unlink()
    assert configuration.reload()
    assert not configuration.exclusions.matches("journal/today.md")


def test_a_byte_order_mark_and_crlf_read_the_same():
    saved_on_windows = "\ufeff" + EXCLUDING.replace("\n", "\r\n")
    assert loaded(saved_on_windows).settings.privacy.exclude == ["journal/"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("[trail]\nmax_stop = 5", "trail.max_stop: unknown key; did you mean `max_stops`?"),
        ("[trail]\nmaxStops = 5", "did you mean `max_stops`?"),
        ("[editor]\ntab_size = 2", "did you mean `tabSize`?"),
        ("max_files = 5", "did you mean `max_files` under [restore]?"),
        ("[trail]\ncolour = 1", "use one of max_stops, jump_lines"),
        ("[trail]\nmax_stops = '5'", "must be a whole number from 1 up to 100000"),
        ("[values]\nmax_lifetime_days = inf", "values.max_lifetime_days: must be a number"),
        ("[restore]\non_start = 'yes'", 'must be one of "always", "bare", "never", "offer"'),
        ("[restore]\non_start = always", "on_start: not valid TOML: Invalid value (at line 2"),
        ("trail = 5", "must be a table of settings: [trail]"),
        ("[privacy]\nexclude = 'a/'", "privacy.exclude: must be a list of strings"),
        ("[privacy]\nexclude = ['a', 'my\\notes']", "pattern 2 would match nothing"),
        ("[privacy]\nexclude = ['!']", "pattern 1 is malformed"),
        ("[privacy]\nexclude = ['*a*a*a*a*a*a*a']", "more than 6 wildcards"),
        ("[modes.auto]", "modes.auto: rename it"),
        ("[modes.a]\ncommands = ['!ctx.back']", 'put "*" first'),
        ("[modes.a]\ncommands = ['mark.set']", "pattern 1 matches no command"),
        ("[trail]".encode("utf-16"), "save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(content, expected):
    problem = loaded(content).problems[0]
    assert problem.startswith(f"{user_config_path()}: ")
    assert expected in problem


def test_secrets_are_never_echoed():
    token = "gh" + "p_" + "a1" * 18
    faulty = loaded(f"{token} = 1\n[restore]\non_start = 'hunter2x'")
    assert len(faulty.problems) == 2
    sound = loaded(
        "sync.remote = 's3://me:hunter2x@host/b'\nbrief.summarizer = ['llm', '--token', 'hunter2x']"
    )
    assert not re.search(f"hunter2x|{token}", json.dumps([faulty.problems, sound.sources()]))


@pytest.mark.parametrize("mistake", ["[privacy", "[privcy]\nexclude = []", "privacy.exclude = 1"])
def test_the_last_good_version_stays_in_force(mistake):
    configuration = loaded(EXCLUDING + "[trail]\nmax_stops = 5")
    good = configuration.settings
    assert edit(configuration, mistake)
    assert configuration.problems
    assert (configuration.settings, configuration.paused) == (good, False)


def test_more_privacy_does_not_wait_for_a_mistake_elsewhere():
    configuration = loaded(EXCLUDING)
    edit(configuration, "[privacy]\nexclude = ['new/']\nstore_text = false\n[trail]\nx = 1")
    assert configuration.settings.privacy.exclude == ["journal/", "new/"]
    assert not configuration.settings.privacy.store_text


def test_at_first_load_the_sound_sections_apply():
    configuration = loaded("[restore]\nmax_files = 5\n[trail]\njump_lines = 5\nmax_stops = 0")
    assert configuration.settings.restore.max_files == 5
    assert configuration.settings.trail.jump_lines == 10
    assert not configuration.paused


@pytest.mark.parametrize(
    "content",
    [
        "[privacy]\nexclude = ['a'",
        "[privacy]\nstore_text = 'no'",
        "[pirvacy]\nexlcude = ['a']",
        "ignore = ['a']",
        "[mode.quiet]\nrecord = []",
        "[modes.quiet]\nrecrod = []",
        b"\xff",
    ],
)
def test_a_mistake_that_may_hide_privacy_settings_pauses_recording(content):
    configuration = loaded(content)
    assert configuration.paused
    assert "nothing is recorded" in configuration.problems[-1]
    assert edit(configuration, EXCLUDING)
    assert not configuration.paused


def test_a_file_emptied_while_saving_is_no_good_version():
    configuration = loaded(EXCLUDING)
    edit(configuration, "")
    edit(configuration, "[privacy")
    assert configuration.paused


def test_something_that_is_no_file_is_not_read():
    user_config_path().mkdir(parents=True)
    configuration = Configuration(None)
    assert "not a regular file" in configuration.problems[0]
    assert configuration.paused


def nested(key, value):
    return {key[0]: nested(key[1:], value)} if key else value


JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 0.5, 10**30, "", "*", "[", "code", "files", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)
KEYS = sorted({key[:length] for key, _ in declared_keys() for length in range(5)})


@settings(max_examples=200)
@given(st.sampled_from(KEYS), JSON)
def test_no_editor_settings_raise_or_touch_private(key, value):
    configuration = Configuration(None)
    configuration.set_editor_settings(nested(key, value))
    json.dumps([configuration.problems, configuration.sources()], ensure_ascii=False).encode()
    assert configuration.mode("private")[1].record == []


def test_the_reference_and_the_schema_are_fresh():
    stale = [path.name for path, text in generated().items() if path.read_text("utf-8") != text]
    assert not stale, "run `python -m tests.support.generate_settings`"


@pytest.mark.parametrize("page", ["settings.md", "modes.md"])
def test_the_manuals_example_is_sound(page):
    example = re.search("```toml(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]
    configuration = loaded(example)
    assert configuration.problems == []
    jsonschema.validate(tomllib.loads(example), schema())
    jsonschema.validate(spelled_out(configuration.settings), schema())


@pytest.mark.parametrize("mistake", [{"trail": {"x": 1}}, {"modes": {"auto": {}}}])
def test_the_schema_refuses_mistakes(mistake):
    assert not jsonschema.Draft202012Validator(schema()).is_valid(mistake)
