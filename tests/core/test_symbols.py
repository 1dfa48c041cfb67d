import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_lsp.core.places.symbols import enclosing_definition, enclosing_symbol

# File name, text with `$0` on the line asked about, and the answer.
CASES = [
    ("a.py", "class Cart:\n  def total(self):\n    if x:\n      $0go()", "Cart.total()"),
    ("a.py", "class Cart:\n  $0async def total(self):\n    pass", "Cart.total()"),
    ("a.py", "class Cart:\n  def total(self):\n    pass\n  $0rate = 1", "Cart"),
    ("a.py", "class Cart:\n  $0@property\n  def total(self):\n    pass", "Cart.total()"),
    ("a.py", "def f(\n  a,\n) -> int:\n  $0return a", "f()"),
    ("a.py", "def f():\n  a()\n$0\n  b()", "f()"),
    ("a.py", "def f():\n  a()\n$0\ndef g():\n  b()", None),
    ("a.py", "def f():\n  a()\n# old()\n  $0b()", "f()"),
    ("a.py", "def f():\n  a()\n$0x = 1", None),
    ("a.py", "def f():\n  try:\n    a()\n  except E:\n    $0b()", "f()"),
    ("a.py", "def f():\n  pass\ntry:\n  $0import x", None),
    ("a.py", "try:\n  def f():\n    pass\nfinally:\n  $0x", None),
    ("a.py", "def f():\n  def g():\n    $0pass", "f.g()"),
    ("a.py", 'def f():\n  s = """\ntext\n"""\n  $0return s', "f()"),
    ("a.py", 'def f():\n  """Make a\n  $0class of things."""', "f()"),
    ("a.py", "def f():\n  s = '''\ntext''' % a\n  $0return s", "f()"),
    ("a.py", 'def f():\n  """Does\n    $0this."""', "f()"),
    ("a.py", "def größe():\n\t$0pass", "größe()"),
    ("a.ts", "export class Cart {\n  async total(a: T): Promise<T> {\n    $0x", "Cart.total()"),
    ("a.ts", "export const total = async (a: T): Sum => {\n  $0x", "total()"),
    ("a.tsx", "const Cart = ({\n  items,\n}: Props) => {\n  $0x", "Cart()"),
    ("a.js", "export default function* walk(a) {\n  $0x", "walk()"),
    ("a.js", "function f() {\n  items.forEach((item) => {\n    $0x", "f()"),
    ("a.js", "function f() {\n  if (a) {\n  } else if (b) {\n    $0x", "f()"),
    ("a.js", "function f() {\n  $0go(a);\n  {", "f()"),
    ("a.js", "function f() {\n  x\n$0}", "f()"),
    ("a.js", "const api = {\n  load: function (a) {\n    $0x", "load()"),
    ("a.js", "function f() {\n}\n/**\n * $0Does.\n */\nfunction g() {\n}", "g()"),
    ("a.js", "function f() {\n}\n/**\n *$0\n */\n\nvar x = 1", None),
    ("a.js", "function f() {\n  /*\n   * $0Why.\n   */\n  go()\n}", "f()"),
    ("a.py", "def f():\n  return (a\n    $0* b)\ndef g():\n  pass", "f()"),
    ("a.ts", "interface Cart {\n  $0items: Item[]", "Cart"),
    ("a.go", "func (c *Cart) Total(a int) int {\n\t$0x", "Cart.Total()"),
    ("a.go", "func Map[T any](a T) {\nloop:\n\t$0x", "Map()"),
    ("a.go", "func f() {\n\tgo func() {\n\t\t$0x", "f()"),
    ("a.go", "type Cart struct {\n\t$0items []Item", "Cart"),
    ("a.rs", "impl<T> Show for Cart<T> {\n  pub(crate) fn fmt(&self) {\n    $0x", "Cart.fmt()"),
    ("a.rs", "fn total<T>(a: T)\nwhere\n  T: Sum,\n{\n  $0x", "total()"),
    ("a.java", "class Cart {\n  List<Map<A, B>> all(int a) throws E {\n    $0x", "Cart.all()"),
    ("a.java", "class Cart {\n  public Cart(int a,\n      int b) {\n    $0x", "Cart.Cart()"),
    ("a.java", "class Cart {\n  void f() {\n    synchronized (a) {\n      $0x", "Cart.f()"),
    ("a.cs", "public class Cart\n{\n  public int Total()\n  {\n    $0x", "Cart.Total()"),
    ("a.c", "static struct cart *\nmake(int a)\n{\n#if X\n  $0x", "make()"),
    ("a.c", "struct cart *make(void) {\n  $0struct item first;", "make()"),
    ("a.cpp", "int Cart::total(int a) const {\n  $0x", "Cart::total()"),
    ("a.h", "class Cart {\npublic:\n  $0int size;", "Cart"),
    ("a.rb", "class Cart < Base\n  def self.empty?\n    $0x\n  end", "Cart.empty?()"),
    ("a.rb", "def total\n  x\n$0end", "total()"),
    ("a.lua", "local function total(a)\n  $0x", "total()"),
    ("a.lua", "function Cart:total()\n  $0x", "Cart:total()"),
    ("a.lua", "M.total = function(a)\n  $0x", "M.total()"),
    ("deploy", "build-all() {\n  $0make", "build-all()"),
    ("a.sh", "function build {\n  $0make", "build()"),
    ("a.el", "(defun cart-total (a)\n  $0x)", "cart-total()"),
    ("a.el", "(defvar cart-rate\n  $01)", "cart-rate"),
    ("a.el", "(defun f ())\n(provide\n  $0'cart)", None),
    ("a.clj", "(defn- ^:private total [a]\n  $0x)", "total()"),
    ("a.scm", "(define (total a)\n  $0x)", "total()"),
    ("A.MD", "# Top\n## Install ##\n$0text", "Install"),
    ("a.md", "# Top\n```sh\n# comment\n```\n$0text", "Top"),
    ("a.md", "Top\n===\n\n---\n$0text", "Top"),
    ("a.md", "---\ntitle: x\n---\n#tag\n$0text", None),
    ("a.rst", "=====\nTop\n=====\n\nUse\n---\n$0text", "Use"),
    ("a.rst", "Top\n===\n\n$0Use\n---", "Use"),
    ("a.org", "* Top\n** Plan :work:\n*bold*\n$0text", "Plan"),
    ("a.txt", "class of things\n  $0x", None),
]


@pytest.mark.parametrize(("path", "text", "expected"), CASES)
def test_symbol(path, text, expected):
    line = text.split("$0")[0].count("\n")
    assert enclosing_symbol(text.replace("$0", "").split("\n"), line, path) == expected


def test_a_huge_file_is_read_only_near_the_line():
    class Endless:
        reads = 0

        def __len__(self):
            return 10**9

        def __getitem__(self, index):
            self.reads += 1
            return "    x = 1"

    for path in ("a.py", "a.md", "a.rst", "a.org", "a.el"):
        lines = Endless()
        assert enclosing_symbol(lines, 10**8, path) is None
        assert lines.reads < 10_000


def test_a_minified_line_gives_a_short_name():
    assert enclosing_symbol(["function " + "a" * 10**6], 0, "a.js") == "a" * 80


fragments = st.sampled_from([*"(){}<>#*=-`@: \t", "def ", "class ", "a", "=>", "```", "---"])


@given(
    st.lists(st.lists(fragments, max_size=8).map("".join), max_size=8),
    st.integers(-1, 8),
    st.sampled_from(sorted({path for path, _, _ in CASES})),
)
def test_any_text_gives_a_name_or_none(lines, line, path):
    name = enclosing_symbol(lines, line, path)
    assert name is None or name.strip()


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "class Cart:\n  def total(self):\n    if x:\n      go()", (1, "total")),
        ("a.go", "\nfunc (c *Cart) Total() int {\n\treturn 0", (1, "Total")),
        ("a.el", "(defun cart-total ()\n  (let (a)\n    a))", (0, "cart-total")),
        ("a.py", "if x:\n  go()", None),
        ("a.md", "def total():\n  go()", None),
    ],
)
def test_the_definition_around_the_last_line(path, text, expected):
    lines = text.split("\n")
    assert enclosing_definition(lines, len(lines) - 1, path) == expected
