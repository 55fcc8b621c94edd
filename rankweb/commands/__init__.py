"""The subcommands of `rankweb`. Each module has a `command`."""
