import sys

from ctx_lsp.startup import gather_stores


def main() -> None:
    gather_stores(has_whole_environment=sys.argv[1:2] != ["mcp"])
    # An editor is waiting for this one, so it does not pay for importing click.
    if sys.argv[1:] in (["serve"], ["serve", "--stdio"], ["--stdio"]):
        from ctx_lsp.lsp import serve

        serve()
    else:
        from ctx_lsp.cli.main import cli

        cli(prog_name="ctx-lsp")


if __name__ == "__main__":
    main()
