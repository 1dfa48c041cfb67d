"""One module a subcommand, named after it, each with a click command called `command`."""
