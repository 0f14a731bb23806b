"""The cores of the job in hand."""

from contextvars import ContextVar

JOB_CORES: ContextVar[int] = ContextVar("cores", default=1)
