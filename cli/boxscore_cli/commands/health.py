"""`boxscore health`."""

from typing import Any

import click

from .. import remote
from ..failures import Exit, Failure
from ..flags import Flags, command, json_flag, server_flags
from ..terminal import emit


@command("health", server_flags)
@json_flag
def health(as_json: bool, server: Flags) -> None:
    """Exit with 0 if the server says SERVING, and else with 1."""
    import grpc
    from grpc_health.v1 import health_pb2, health_pb2_grpc

    connection = remote.connect({"timeout": 5.0, **server})._connection
    stub: Any = health_pb2_grpc.HealthStub(connection._channel)
    try:
        response = stub.Check(health_pb2.HealthCheckRequest(), timeout=connection.timeout)
    except grpc.RpcError as failure:
        raise Failure(str(connection.translate(failure)), Exit.SERVER) from None
    status = health_pb2.HealthCheckResponse.ServingStatus.Name(response.status)
    emit({"status": status}, status, as_json)
    if status != "SERVING":
        click.get_current_context().exit(Exit.SERVER)
