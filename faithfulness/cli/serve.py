"""`faithfulness serve`."""

import click

from faithfulness.i18n import _


@click.command()
@click.option("--host", help="Address to listen on (default: 127.0.0.1). Any but loopback needs sign-in.")
@click.option("--port", type=click.IntRange(1, 65535), help="Port to listen on (default: 8501).")
@click.option(
    "--browser/--no-browser", default=True, help="Open the app in a browser, if there is a desktop."
)
def serve(host: str | None, port: int | None, browser: bool) -> None:
    """Serve the app."""
    from faithfulness.ui.access.server import Server  # Streamlit is slow to import.

    server = Server(host, port)
    click.echo(_("Serving the app at {url}. Press Ctrl-C to stop.", url=server.url), err=True)
    if browser:
        server.open_browser_soon()
    server.run()
