"""The server as real clients' capabilities see it, through an independent LSP implementation."""

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from ctx_lsp.editors.installer import server_command


@pytest_lsp.fixture(config=ClientServerConfig(server_command=server_command()))
async def client(lsp_client: LanguageClient, workspace):
    yield
    await lsp_client.shutdown_session()


@pytest.mark.parametrize(
    ("profile", "encoding"),
    [("neovim", "utf-8"), ("emacs", "utf-32"), ("visual-studio-code", "utf-16")],
)
async def test_back_through_a_code_action(workspace, client, profile, encoding):
    workspace.files("a.py")
    uri = (workspace.root / "a.py").as_uri()
    start = types.InitializeParams(client_capabilities(profile), root_uri=workspace.root.as_uri())
    assert (await client.initialize_session(start)).capabilities.position_encoding == encoding
    document, there, here = (
        types.TextDocumentIdentifier(uri),
        types.Position(40, 2),
        types.Position(3, 0),
    )
    item = types.TextDocumentItem(uri, "python", 1, (workspace.root / "a.py").read_text())
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await client.text_document_hover_async(types.HoverParams(document, there))
    asked = types.CodeActionParams(document, types.Range(here, here), types.CodeActionContext([]))
    assert (await client.text_document_code_action_async(asked))[0].title == "Back to a.py:41"
    await client.workspace_execute_command_async(types.ExecuteCommandParams("ctx.back"))
    (shown,) = client.shown_documents
    assert (shown.uri, shown.selection.start, shown.take_focus) == (uri, there, True)
