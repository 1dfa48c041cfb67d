import pytest

from tests.support.activity import Use, Window

CART = "cart/view.py cart/total.py cart/tax.py "
LOGIN = "auth/form.py auth/session.py auth/token.py "
DOCS = "docs/intro.md docs/faq.md docs/install.md "


def working(**tasks):
    """A window that has worked on each task in turn, and has just resumed the last."""
    window = Window()
    for name, paths in tasks.items():
        window.switch(name)
        window.walk(paths * 2)
    window.switch(window.task)
    return window


@pytest.fixture
def window():
    return working(login=LOGIN + "util.py ", docs=DOCS, cart=CART + "util.py ")


def test_a_return_is_suggested_once_confirmed_and_says_why(window):
    assert window.walk(LOGIN + "auth/form.py*") == [None, None, "login", "login"]
    assert window.detector.suggestion.reasons == [
        "You went to form.py, session.py and token.py, used in login and not lately in this task.",
        "You edited form.py.",
    ]
    assert 0.8 < window.detector.suggestion.confidence < 1


@pytest.mark.parametrize(
    "paths",
    [
        "auth/form.py* auth/session.py* " + CART,
        "auth/form.py cart/view.py",
        "auth/form.py docs/faq.md cart/view.py",
        "util.py new.py",
        "auth/new.py auth/other.py",
    ],
)
def test_looking_things_up_suggests_nothing(window, paths):
    assert not any(window.walk(f"{paths} " * 15))


def test_new_files_beside_the_other_tasks_add_to_the_evidence(window):
    assert window.walk("auth/a.py auth/b.py " * 2 + "auth/form.py auth/token.py")[-1] == "login"


def test_a_suggestion_survives_one_step_back_and_goes_after_a_few(window):
    window.walk(LOGIN + "auth/form.py")
    assert window.walk(CART) == ["login", "login", None]


def test_an_ignored_suggestion_fades_as_the_files_become_this_tasks(window):
    suggested = window.walk(LOGIN * 25)
    assert suggested[20] == "login"
    assert suggested[-1] is None


def test_a_dismissed_task_stays_dismissed_and_others_do_not(window):
    window.walk(LOGIN * 2)
    window.detector.dismiss("login")
    assert (window.suggested, window.detector.certain) == (None, False)
    assert not any(window.walk(LOGIN * 3))
    assert window.walk(DOCS * 2)[-1] == "docs"


def test_certainty_takes_two_more_files(window):
    window.walk(LOGIN + "auth/form.py")
    assert not window.detector.certain
    window.walk("auth/token.py")
    assert window.detector.certain


def test_two_strong_candidates_ask_about_the_more_recent():
    window = working(older=LOGIN, newer=LOGIN, cart=CART)
    assert window.walk(LOGIN * 4)[-1] == "newer"
    assert not window.detector.certain


def test_a_copy_and_its_original_are_not_suggested_for_each_other():
    many = " ".join(f"lib/m{number}.py" for number in range(60))
    window = working(main=CART)
    window.switch("branch", copy=True)
    assert not any(window.walk(many))
    window.switch("branch")
    assert not any(window.walk(CART * 4))
    window.switch("main")
    assert not any(window.walk(CART * 4))


def test_a_copy_is_suggested_for_the_work_that_only_it_did():
    window = working(main=CART)
    window.switch("branch", copy=True)
    window.walk(LOGIN * 2)
    window.switch("main")
    assert window.walk(LOGIN * 2)[-1] == "branch"


def test_a_drift_does_not_make_a_copys_work_look_inherited():
    window = working(main=CART + LOGIN)
    window.walk(CART * 5)
    window.switch("branch", copy=True)
    window.walk(LOGIN)
    window.switch("main")
    window.detector.note_claims(claims(branch="auth/form.py"))
    assert window.walk(LOGIN * 3)[-1] == "branch"


def claims(**tasks):
    return {name: dict.fromkeys(paths.split(), "marked in") for name, paths in tasks.items()}


class TestClaims:
    def test_count_without_visits_and_when_they_come_late(self, window):
        assert not any(window.walk("x.c y.c x.c"))
        window.detector.note_claims(claims(docs="x.c y.c"))
        assert window.detector.suggestion.reasons == ["You went to x.c and y.c, marked in docs."]

    @pytest.mark.parametrize("theirs", ["", CART])
    def test_of_both_tasks_or_neither_leave_it_to_the_visits(self, window, theirs):
        window.detector.note_claims(claims(cart=theirs, login=theirs))
        assert not any(window.walk(CART * 3))
        assert window.walk(LOGIN)[-1] == "login"

    def test_of_the_current_task_outweigh_anothers_visits(self, window):
        window.detector.note_claims(claims(cart=LOGIN))
        assert not any(window.walk(LOGIN * 3))

    def test_fade_when_ignored(self, window):
        window.detector.note_claims(claims(docs=CART))
        suggested = window.walk(CART * 10)
        assert (suggested[2], suggested[-1]) == ("docs", None)

    def test_leave_a_new_task_its_first_files(self, window):
        window.switch("fresh")
        window.walk(LOGIN)
        window.detector.note_claims(claims(login=LOGIN))
        assert not any(window.walk(LOGIN * 5))


def test_a_new_task_may_begin_in_another_tasks_files(window):
    window.switch("fresh")
    window.files["fresh"]["auth/form.py"] = Use("auth/form.py", window.now)  # opened, not entered
    assert not any(window.walk(LOGIN * 5))
    assert window.walk(DOCS * 2)[-1] == "docs"


def test_a_removed_task_is_no_longer_suggested(window):
    window.walk(LOGIN * 2)
    del window.files["login"]
    assert window.walk("auth/form.py") == [None]


def test_work_in_another_window_is_taken_into_account(window):
    window.walk(CART)
    other = Window(task="docs", files=window.files, now=window.now)
    other.walk("site/a.css site/b.css")
    window.now = other.now
    assert window.walk("site/a.css site/b.css " * 2)[-1] == "docs"
