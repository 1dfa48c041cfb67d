"""S3 credentials from the usual places. Left to itself, obstore would ask the network for some."""

import configparser
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ctx_lsp.sync.remotes.base import RemoteUnavailable

if TYPE_CHECKING:
    from obstore.store import S3Config


def configuration(label: str, endpoint: str | None) -> "S3Config":
    env, profile = os.environ, _profile(label)
    in_env = {name.lower(): value for name, value in env.items() if name.startswith("AWS_")}
    source = in_env if in_env.get("aws_access_key_id") else profile
    if not (source.get("aws_access_key_id") and source.get("aws_secret_access_key")):
        raise RemoteUnavailable(
            label,
            "no credentials are configured; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
            "put them in ~/.aws/credentials",
        )
    config: S3Config = {
        "access_key_id": source["aws_access_key_id"].strip(),
        "secret_access_key": source["aws_secret_access_key"].strip(),
    }
    if token := source.get("aws_session_token"):
        config["session_token"] = token.strip()
    if region := env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or profile.get("region"):
        config["region"] = region
    names = "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"
    if server := next(
        filter(None, [endpoint, *map(env.get, names), profile.get("endpoint_url")]), ""
    ):
        if not server.startswith(("http://", "https://")) or not urlsplit(server).hostname:
            raise RemoteUnavailable(label, "the endpoint must be an http:// or https:// URL")
        config["aws_endpoint_url_s3"] = server  # this one outranks the environment's others
    return config


def _profile(label: str) -> Mapping[str, str]:
    name = os.environ.get("AWS_PROFILE") or "default"
    files = [
        os.path.expanduser(os.environ.get("AWS_CONFIG_FILE") or "~/.aws/config"),
        os.path.expanduser(os.environ.get("AWS_SHARED_CREDENTIALS_FILE") or "~/.aws/credentials"),
    ]
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(files, encoding="utf-8-sig")
    except (configparser.Error, UnicodeError):
        raise RemoteUnavailable(label, f"{' or '.join(files)} is malformed") from None
    sections = (section for section in (f"profile {name}", name) if parser.has_section(section))
    return {key: value for section in sections for key, value in parser.items(section)}
