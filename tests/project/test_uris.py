from types import SimpleNamespace

import pytest

from ctx_lsp.project import uris


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///C%3A/Src/a.py", "/c:/Src/a.py"),
        ("file:///c:/Src/a.py", "/c:/Src/a.py"),
        ("file://localhost/a/../b.py", "/b.py"),
        ("file:/a/b.py", "/a/b.py"),
        ("file://server/share/a.py", "//server/share/a.py"),
        ("file:///a/issue#7?.md", "/a/issue#7?.md"),
        ("untitled:Untitled-1", None),
        ("file:relative.py", None),
        ("file:///a%00b", None),
    ],
)
def test_reading_a_uri(uri, path):
    assert uris.from_uri(uri) == path


@pytest.mark.parametrize(
    "uri", ["file:///%FF.py", "file:///%FE.py", "file:///c:/a%20%25.py", "file://server/a"]
)
def test_a_uri_survives_the_round_trip_as_storable_text(uri):
    assert uris.to_uri(uris.from_uri(uri).encode().decode()) == uri


def test_a_folder_holds_only_what_is_in_it():
    assert [uris.relative(path, "/app") for path in ("/app/a", "/app", "/apple")] == ["a", "", None]


@pytest.mark.parametrize(
    ("native", "path"),
    [("c:\\", "/c:"), ("c:\\a\\b.py", "/c:/a/b.py"), ("\\\\wsl$\\Debian\\a", "//wsl$/Debian/a")],
)
def test_a_windows_path_survives_the_round_trip(monkeypatch, native, path):
    monkeypatch.setattr(uris, "os", SimpleNamespace(sep="\\", fspath=str))
    assert (uris.from_native(native), uris.to_native(path)) == (path, native)
