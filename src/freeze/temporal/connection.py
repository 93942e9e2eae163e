"""Reaches the server that Temporal's own settings name, such as TEMPORAL_ADDRESS."""

from collections.abc import Iterator
from contextlib import contextmanager

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from freeze.errors import FreezeError


async def connect() -> Client:
    try:
        settings = ClientConfig.load_client_connect_config()
    except RuntimeError as error:
        raise FreezeError(f"Temporal's settings cannot be read: {error}.") from None
    address = settings["target_host"] = settings.get("target_host") or "localhost:7233"
    with explained(address):
        client = await Client.connect(**settings)
        namespace = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(namespace)
    return client


@contextmanager
def explained(address: str, then: str = "") -> Iterator[None]:
    try:
        yield
    except (RPCError, RuntimeError, ValueError) as error:
        cause = error.message.rstrip(".") if isinstance(error, RPCError) else "no connection"
        raise FreezeError(
            f"Cannot use Temporal at {address.rpartition('@')[2]}: {cause}. Check that it is up, "
            f"and TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and TEMPORAL_API_KEY. {then}".rstrip()
        ) from None
