import sys
import threading

import click
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from rankweb.commands.login import address_file, sign_in_link
from rankweb.commands.worker import cores_option, memory_option
from rankweb.store import open_store
lazy from rankweb.supervisor import stop_on_signal, supervise


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--worker/--no-worker", default=True, help="Also start a worker [yes].")
@cores_option
@memory_option
def command(port: int, host: str, worker: bool, cores: int | None, memory: float | None) -> None:
    """Start the dashboard and a worker. Ctrl-C stops both."""
    open_store()
    stop = stop_on_signal()
    try:
        server = create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=8,
            connection_limit=500,
            asyncore_use_poll=True,
            # Django reads X-Forwarded-Proto, and only behind an HTTPS proxy.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError) as error:
        message = f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host."
        raise click.ClickException(message) from None
    address = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
    address_file().write_text(address)
    threading.Thread(target=server.run, daemon=True).start()

    click.echo(f"rankweb is running at {address}. Ctrl-C stops it.")
    if sys.stdout.isatty():
        click.echo(f"Sign in with this link, which works once:\n\n    {sign_in_link()}\n")
    else:  # a link in a log file would let its readers in
        click.echo("`rankweb login` prints a sign-in link.")
    if worker:
        supervise(stop, cores, memory)
    stop.wait()
