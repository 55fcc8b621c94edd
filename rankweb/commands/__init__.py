"""The subcommands of `rankweb`. A module named after one has its `command`."""
