"""Work spread over an existing Dask cluster. Everything travels in the tasks, so workers need no shared disk."""

import logging
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from evalreport.core.errors import InputError, WorkerError
from evalreport.core.versions import ESTIMATOR_LIBRARIES, loaded_versions
from evalreport.workers import Item, Result, Shared

CONNECT_SECONDS = 3
NO_WORKER_SECONDS = 60  # an adaptive cluster starts workers only once it has tasks
POLL_SECONDS = 2
_MUST_MATCH = ("evalreport", *ESTIMATOR_LIBRARIES)


def connect(address: str) -> Any:
    """A client of the scheduler, to be closed by the caller."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    for name in ("distributed", "distributed.client"):  # they log tracebacks of what is reported here in a line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        if not address.strip():  # given no address, Dask would start a cluster of its own
            raise ValueError("it is empty")
        with warnings.catch_warnings(action="ignore"):  # the versions that matter are checked by each task
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError) as error:
        raise InputError(f"--scheduler {address}: expected an address such as tcp://host:8786 ({error}).") from None
    except OSError:
        raise WorkerError(
            f"cannot reach the Dask scheduler at {address} within {CONNECT_SECONDS} seconds. "
            "Check the address, and that `dask scheduler` is running there."
        ) from None


def map_on_cluster(
    address: str, function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
) -> Iterator[Result]:
    """`function(shared, item)` for each item, in order. Dask runs the tasks of a lost worker again."""
    with connect(address) as client:
        run = f"evalreport-{uuid.uuid4().hex}"
        with warnings.catch_warnings():
            # Scattered data is lost with its worker. Data inside a task is kept by the scheduler, which Dask warns of.
            warnings.filterwarnings("ignore", "Sending large graph")
            task = client.submit(bytes, cloudpickle.dumps((function, shared)), key=f"{run}-shared")
        versions = loaded_versions(_MUST_MATCH)
        futures = [
            client.submit(_run, task, cloudpickle.dumps(item), versions, key=f"{run}-{at}", priority=-at)
            for at, item in enumerate(items)
        ]
        for future in futures:
            yield pickle.loads(_wait_for(future, client, address))


def _wait_for(future: Any, client: Any, address: str) -> bytes:
    from distributed import KilledWorker

    last_seen = time.monotonic()
    try:
        while time.monotonic() - last_seen < NO_WORKER_SECONDS:
            try:
                return bytes(future.result(timeout=POLL_SECONDS))
            except TimeoutError:
                if client.status == "running" and client.nthreads():
                    last_seen = time.monotonic()
    except KilledWorker:
        raise WorkerError(f"a task killed every Dask worker at {address} that tried it. Is memory short?") from None
    except (CancelledError, OSError):
        raise WorkerError(f"lost the connection to the Dask scheduler at {address}.") from None
    except ImportError as error:
        raise WorkerError(f"a Dask worker at {address} lacks a package ({error}). Install it there.") from None
    raise WorkerError(f"the Dask cluster at {address} has had no worker for {NO_WORKER_SECONDS} seconds.")


def _run(task: bytes, item: bytes, versions: dict[str, str]) -> bytes:
    """One task, on a worker. Its arguments come pickled, so that Dask does not look inside them."""
    try:
        function, shared = pickle.loads(task)  # which imports the libraries that the work uses
    finally:  # another version is also the likeliest cause of a failure to load
        for name, version in loaded_versions(_MUST_MATCH).items():
            if versions.get(name, version) != version:
                found = f"a Dask worker has {name} {version}, and this machine {versions[name]}."
                raise WorkerError(f"{found} Install the same on both.")
    threadpool_limits(1)  # never restored, since another thread of the worker may be in the middle of a task
    return bytes(cloudpickle.dumps(function(shared, pickle.loads(item))))
