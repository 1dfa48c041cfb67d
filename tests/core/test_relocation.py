"""`$0` marks where a place was set, and where it should land."""

import hashlib
import random
from textwrap import dedent

import pytest

from ctx_lsp.core.places.landing import Landing
from ctx_lsp.core.relocation import Relocation, follow_column


def lines_of(text):
    return dedent(text).removeprefix("\n").replace("$0", "").split("\n")


def place_in(text):
    above = dedent(text).removeprefix("\n").split("$0")[0].split("\n")
    return len(above) - 1, len(above[-1])


def check(before, after, status="similar"):
    landing = Relocation(lines_of(before), lines_of(after)).find(*place_in(before))
    assert landing == Landing(*place_in(after), status)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a\nb$0c", "a\nb$0c"),
        ("a\nb$0c", "new\n\na\nb$0c"),
        ("if a:\n  go($0x)", "if a:\n\tgo( $0x )"),
        ("a = 1\nb = 2\n$0c = 3", "$0c = 3\na = 1\nb = 2"),
        ("one()\n$0\ntwo()", "zero()\n\none()\n$0\ntwo()"),
        ("x = 1$0", "y\n    x = 1$0"),
    ],
    ids=["unchanged", "pushed down", "respaced", "reordered", "blank", "end of line"],
)
def test_the_same_line_is_exact(before, after):
    check(before, after, "exact")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("total = price * $0count", "total = round(price * $0count, 2)"),
        ("a()\nsend(to, $0body, retries)\nb()", "a()\nsend(\n  to,\n  $0body,\n  retries,\n)\nb()"),
        ("send(\n  to,\n  $0body,\n)\nb()", "send(to, $0body)\nb()"),
        ("send(to,\n  body, $0retries,\n  log)", "send(\n  to, body,\n  $0retries, log\n)"),
        ("send(to, $0body, retries)", "send(\n  to,\n  $0body,\n  retries,\n  log,\n)"),
        ("send(to,\n  $0body,\n  retries)", "send(to, $0body, retries, log)"),
        ("$0send(to, body, retries)", "$0send(\n  to, body, retries\n)"),
        ("send(\n  to, body\n$0)\nb()", "send(to, body$0)\nb()"),
        ("# one two three\n# four $0five six", "# one two\n# three four\n# $0five six"),
        ("a()\n$0charge(card, amount)\nb()", "a()\n# $0charge(card, amount)\nb()"),
    ],
    ids=[
        "edited",
        "split",
        "joined",
        "wrapped anew",
        "split and edited",
        "joined and edited",
        "start of a split line",
        "bracket joined",
        "prose refilled",
        "commented out",
    ],
)
def test_an_edited_line_is_similar(before, after):
    check(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a()\n$0b()\nc()", "a()\n$0c()"),
        ("a()\n$0b()", "$0a()"),
        ("a()\n$0b()", "$0"),
        ("a()\n$0total = price * count\nb()", "a()\n$0raise Unsupported('no')\nb()"),
        ("row_1 = get(1)\n$0row_2 = get(2)\nrow_3 = get(3)", "row_1 = get(1)\n$0row_3 = get(3)"),
        ("a()\n$0flush(log)\nb()\nflush(log)\nc()", "a()\n$0b()\nflush(log)\nc()"),
        ("$0x = 1\nkeep()\nhold()\ny = 1", "$0y = 1\nkeep()\nhold()"),
    ],
    ids=[
        "deleted",
        "last line",
        "emptied",
        "replaced",
        "look-alike neighbour",
        "duplicate",
        "look-alike moved in",
    ],
)
def test_a_deleted_line_is_gone(before, after):
    check(before, after, "gone")


def method(name, mark=None):
    lines = ["@Test", f"void {name}() {{", f"  run({name}Case);", "  verify();", "}", ""]
    if mark is not None:
        lines[mark] = "$0" + lines[mark]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("row", range(5))
def test_boilerplate_stays_with_its_function(row):
    first, marked, last = method("opens"), method("reads", row), method("closes")
    check(first + marked + last, first + method("seeks") + marked + last, "exact")
    check(first + marked + last, first + marked + method("seeks") + last, "exact")
    check(first + marked + last, marked + last + first, "exact")
    check(first + marked + last, first + last + marked, "exact")
    check(first + marked + last, first + "$0" + last, "gone")


def test_a_brace_follows_its_opener():
    plain = "void f() {\n  for (x : all) {\n    use(x);\n  $0}\n}"
    nested = "void f() {\n  for (x : all) {\n    if (x) {\n      use(x);\n    }\n  $0}\n}"
    check(plain, nested, "exact")
    check(nested, plain, "exact")


def test_a_brace_goes_with_its_opener():
    check(
        "void f() {\n  if (ready) {\n    use(x);\n  $0}\n}\nvoid g();",
        "void f() {\n  use(x);\n$0}\nvoid g();",
        "gone",
    )


def test_a_brace_stays_while_a_new_one_is_unclosed():
    check(
        "class A {\n  void f() {\n    use(x);\n  $0}\n}",
        "class A {\n  void f() {\n    if (x) {\n    use(x);\n  $0}\n}",
        "exact",
    )


def test_names_changed_throughout():
    check(
        """
        acc = 0
        for it in xs:
            acc += it
        $0emit(acc)
        """,
        """
        running_total = 0
        for invoice in xs:
            running_total += invoice
        log.debug("done")
        $0emit(running_total)
        """,
    )


def test_a_rewritten_signature_follows_its_body():
    check(
        """
        $0def calc(d):
            price = lookup(catalogue)
            return price * quantity
        """,
        """
        $0def order_total(self, order):
            check_stock()
            price = lookup(catalogue)
            return price * quantity
        """,
    )


FILLER = "".join(f"step_{n}()\n" for n in range(150))


def test_a_function_that_moved_and_changed_on_every_line():
    before = "def total(items):\n    net = sum($0items)\n    return net * tax_rate\n"
    after = "def total(items, tax):\n    net = sum($0items, 0)\n    return net * tax.rate\n"
    check(before + FILLER, FILLER + after)


def test_a_line_deleted_from_a_moved_function_lands_in_that_function():
    before = "def total(items):\n    $0log(items)\n    return sum(items)\n"
    check(before + FILLER, FILLER + "def total(items):\n    $0return sum(items)\n", "gone")


def test_a_deleted_function_is_not_swapped_for_a_look_alike_that_moved_in():
    deleted = "def save(path):\n    return write_bytes(path, encode(state))\n"
    kept = "def load(path, codec):\n    return decode(read_bytes(path), codec)\n"
    edited = kept.replace("codec)", "codec, strict)")
    relocation = Relocation(lines_of(deleted + FILLER + kept), lines_of(edited + FILLER))
    assert [relocation.find(line, 0).status for line in (0, 1)] == ["gone", "gone"]
    assert [relocation.find(line, 0).line for line in (152, 153)] == [0, 1]


def test_a_common_line_far_away_is_another_line():
    check("$0return None\n" + FILLER, "$0" + FILLER + "return None", "gone")


def test_of_two_near_duplicates_the_closer_likeness_wins():
    check(
        "start()\n$0draw(left, top, colour)\nstop()",
        "start()\ndraw(right, bottom, colour)\n$0draw(left, top, colour, 2)\nstop()",
    )


@pytest.mark.parametrize("line", [0, 7_000, 19_999])
def test_a_large_file_changed_on_every_line(line):
    old = [f"total_{n} = compute(item_{n})" for n in range(20_000)]
    new = ["# new", *(text + "  # checked" for text in old)]
    assert Relocation(old, new).find(line, 2) == (line + 1, 2, "similar")


def test_a_row_of_a_regenerated_table_does_not_jump_to_a_chance_likeness():
    rng = random.Random(0)

    def row():
        return (
            f'{{"id": {rng.random():.6f}, "x": {rng.randrange(999)}, "y": {rng.randrange(999)}}},'
        )

    old, new = ([row() for _ in range(2_000)] for _ in range(2))
    relocation = Relocation(old, new)
    assert all(abs(relocation.find(line, 0).line - line) < 64 for line in range(900, 910))


def test_thousands_of_identical_lines():
    half = ["0,"] * 6_000
    relocation = Relocation(["a", *half, "middle", *half, "b"], ["c", "d", *half, "middle", *half])
    assert relocation.find(3_000, 0) == (3_001, 0, "exact")
    assert relocation.find(9_000, 0) == (9_001, 0, "exact")


def test_a_long_file_of_few_distinct_lines():
    old = [str(n * n // 7 % 5) for n in range(12_000)]
    new = ["x", *old[:6_000], "y", *old[6_000:], "z"]
    assert Relocation(old, new).find(11_000, 0) == (11_002, 0, "exact")


def test_hashes_match_only_when_equal():
    def hashes(text):
        return [hashlib.sha256(word.encode()).hexdigest()[:8] for word in text.split()]

    relocation = Relocation(hashes("a b } c } d e"), hashes("e a B } c } d"), fuzzy=False)
    assert [relocation.find(line, 40) for line in (1, 2, 6)] == [
        (2, 0, "gone"),
        (3, 40, "exact"),
        (0, 40, "exact"),
    ]


def test_a_position_outside_the_old_text_is_clamped():
    relocation = Relocation(["ab", "cd"], ["x", "ab", "cd"])
    assert relocation.find(9, 9) == (2, 2, "exact")
    assert relocation.find(-1, -1) == (1, 0, "exact")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f(a,b$0ar)", "f(a, b$0ar)"),
        ("f(a, a, $0a)", "g(x, a, a, $0a)"),
        ("f(first, $0second)", "f($0second, first)"),
        ("f($0old, x)", "long_name($0new, x)"),
        ("f(lengt$0hy)", "f($0n)"),
        ("f(a, $0b)", "f(a$0)"),
        ("say('hi', $0'yo')", 'say( "hi", $0"yo" )'),
        ("$0    go()", "$0        go()"),
        ("      $0  go()", "  $0go()"),
        ("    $0go()", "\t$0go()"),
        ("go()$0", "go(now)$0"),
        ("$0", "$0typed"),
        ("a $0b", "$0"),
        ("s = '😀' + $0é", "s = '😀😀' + $0é"),
        ("a;" * 9_000 + "$0b;" + "c;" * 9_000, "x;" + "a;" * 9_000 + "$0b;" + "c;" * 9_001),
    ],
    ids=lambda text: text[:20],
)
def test_the_column_stays_on_its_token(before, after):
    old, new = before.replace("$0", ""), after.replace("$0", "")
    assert follow_column(old, new, before.index("$0")) == after.index("$0")
