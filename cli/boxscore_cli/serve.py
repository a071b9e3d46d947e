"""`boxscore serve`."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _option(name: str, text: str, **more: Any) -> Any:
    return typer.Option(envvar=f"BOXSCORE_{name}", help=text, **more)


def serve(
    host: Annotated[str, _option("HOST", "Beyond loopback, needs a token.")] = "127.0.0.1",
    port: Annotated[int, _option("GRPC_PORT", "For gRPC.", min=0, max=65535)] = 50051,
    http_port: Annotated[
        int, _option("HTTP_PORT", "For the dashboard and /metrics.", min=0, max=65535)
    ] = 8080,
    http: Annotated[bool, _option("HTTP", "Serve the dashboard and /metrics.")] = True,
    data_dir: Annotated[
        Path | None, _option("DATA_DIR", "Where sessions are kept.", show_default="boxscore-data")
    ] = None,
    database: Annotated[
        str | None, _option("DATABASE", "A postgresql:// URL, in place of the folder.")
    ] = None,
    token: Annotated[
        list[str] | None, _option("TOKEN", "A read-write token. May be repeated.")
    ] = None,
    read_token: Annotated[
        list[str] | None, _option("READ_TOKEN", "A read-only token. May be repeated.")
    ] = None,
    tls_cert: Annotated[
        Path | None, _option("TLS_CERT", "A PEM certificate chain, for both ports.")
    ] = None,
    tls_key: Annotated[Path | None, _option("TLS_KEY", "Its private key.")] = None,
    insecure: Annotated[bool, _option("INSECURE", "Listen beyond loopback with no token.")] = False,
    memory: Annotated[
        int | None, _option("MEMORY", "MiB for loaded sessions.", show_default="half of all")
    ] = None,
    max_sessions: Annotated[
        int, _option("MAX_SESSIONS", "Refuse to create more.", min=1)
    ] = 100_000,
    expire_after: Annotated[
        float | None, _option("EXPIRE_AFTER", "Delete sessions unchanged for this many days.")
    ] = None,
) -> None:
    """Run the service, until SIGTERM or Ctrl-C."""
    import boxscore_server

    try:
        if database and data_dir:
            raise boxscore_server.StartupError("give --data-dir or --database, not both")
        options = boxscore_server.Options(
            host=host,
            port=port,
            http_port=http_port if http else None,
            data_dir=data_dir or boxscore_server.Options.data_dir,
            database=database,
            tokens=tuple(token or ()),
            read_tokens=tuple(read_token or ()),
            tls_cert=tls_cert,
            tls_key=tls_key,
            insecure=insecure,
            memory_bytes=None if memory is None else memory << 20,
            max_sessions=max_sessions,
            expire_after=None if expire_after is None else expire_after * 86_400,
        )
        boxscore_server.serve(options)
    except boxscore_server.StartupError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2) from None
