"""`labelpond.Client`, which drives a Labelpond server through its API."""

from labelpond.public.client.connection import ServerError
from labelpond.public.client.resources import Client, RemoteDataset, RemoteRun

__all__ = ["Client", "RemoteDataset", "RemoteRun", "ServerError"]
