"""The Django project and the `rankweb` command."""
