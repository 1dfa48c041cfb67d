"""The JSON Schema of a configuration file, from the declaration."""

from typing import Any

import msgspec

from ctx_lsp.core.modes import AUTO
from ctx_lsp.core.settings import Settings
from ctx_lsp.project.config.keys import MODE_NAME


def schema() -> dict[str, Any]:
    definitions = msgspec.json.schema(Settings)["$defs"]
    top = definitions.pop(Settings.__name__)
    top["properties"]["modes"]["propertyNames"] = {
        "pattern": f"^{MODE_NAME}$",
        "not": {"const": AUTO},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **top,
        "title": "ctx-lsp settings",
        "$defs": definitions,
    }
