"""`sawah serve`: the field app."""

from contextlib import ExitStack, closing
from typing import Annotated

import typer

from sawah.cli.options import FastOption, PackOption


def serve(
    host: Annotated[
        str, typer.Option(metavar="H", help="0.0.0.0 lets phones in; the notebook then needs a PIN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="0 takes a free one.")] = 8000,
    camera: Annotated[
        str | None, typer.Option(metavar="pi|FOLDER", help="The Pi's camera, or a folder that plays one.")
    ] = None,
    pack: PackOption = None,
    fast: FastOption = False,
) -> None:
    """Run the app for the device's screen, phones and laptops."""
    from sawah.camera import open_camera
    from sawah.identifier import Identifier
    from sawah.web.access import Access
    from sawah.web.app import create_app
    from sawah.web.server import addresses, listen, make_server

    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        opened = None if camera is None else stack.enter_context(closing(open_camera(camera)))
        own, others = addresses(listener)
        access = Access(host, others)
        app = create_app(Identifier(pack, fast=fast, needs_notebook=False), access, opened)
        print(f"Sawah is at {own} (Ctrl+C stops it)", flush=True)
        if access.pin:
            print(f"From a phone: {' or '.join(others) or 'no network yet'}\nPIN: {access.pin}", flush=True)
        make_server(app).run([listener])
