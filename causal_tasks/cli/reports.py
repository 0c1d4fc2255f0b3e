"""`causal reports`: the HTTP view of a store, without the rest of the service."""

from pathlib import Path

import click

from causal_tasks.cli.serve import HOME, PORTS


@click.command("reports")
@click.argument("store", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=PORTS, default=4201, show_default=True, help="The port to listen on.")
@click.option(
    "--home", default=HOME, show_default=True, metavar="DIR", help="Where the password is kept."
)
def command(store: str | None, host: str, port: int, home: str) -> None:
    """Serve the finished runs of STORE, a folder, a URL or a config that names one.

    STORE is by default CAUSAL_STORE, or else runs.
    The password is PREFECT_SERVER_API_AUTH_STRING, or else one is made and kept.
    """
    from causal_tasks.cli.runs import open_store
    from causal_tasks.report.password import find_credentials
    from causal_tasks.report.server import listen, serving

    opened = open_store(store)
    with listen(host, port, "--port") as listener:
        credentials, where = find_credentials(Path(home).expanduser().absolute())
        with serving(opened, credentials, listener) as thread:
            click.echo(f"Reports   http://{f'[{host}]' if ':' in host else host}:{port}")
            click.echo(f"Password  user:password is in {where}")
            while thread.is_alive():
                thread.join(timeout=0.5)  # on Windows, an endless wait cannot be interrupted
