from tests.batch.project import project  # noqa: F401
