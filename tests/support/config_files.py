"""Writing configuration files as a user does."""

from ctx_lsp.project.config import Configuration
from ctx_lsp.project.config.trust import PROJECT_FILE
from ctx_lsp.project.home import user_config_path


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    # A new inode, so that the change shows however coarse the file system's clock is.
    draft = path.with_suffix(".new")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)


def write_user(content):
    _write(user_config_path(), content)


def write_project(root, content):
    _write(root / PROJECT_FILE, content)


def loaded(content):
    write_user(content)
    return Configuration(None)


def edit(configuration, content):
    write_user(content)
    return configuration.reload()
