from tests.web.datasets.conftest import added, begin, picture, sent  # noqa: F401  (fixtures)
