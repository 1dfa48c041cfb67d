import click

from ctx_lsp.cli.output import json_option, print_json, say
from ctx_lsp.cli.places import print_path_line
from ctx_lsp.project.home import data_path
from ctx_lsp.service.tasks.projects import most_used_first


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List your projects' folders and worktrees, the most used first.

    \b
    cd "$(ctx-lsp projects | fzf)"
    """
    projects = most_used_first(data_path(), lambda news: say(f"Warning: {news}", err=True))
    if as_json:
        print_json(projects)
        return
    for project in projects:
        print_path_line(project.path)
    if not projects:
        say("No projects yet. Open one in an editor that runs ctx-lsp.", err=True)
