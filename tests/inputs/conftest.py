import pytest

from freeze.inputs import Expected, Intake, Spelling, read_jobs


@pytest.fixture
def read(tmp_path):
    """The inputs in a file with this content. `types` may be an Intake."""

    def read(content, name="in.csv", *, types, shared=None, key=None, note=print, **spelling):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if not isinstance(types, Intake):
            types = Intake({name: Expected(kind) for name, kind in types.items()}, dict)
        jobs = read_jobs(path, types, Spelling(**spelling), shared=shared, key=key, note=note)
        return [job.inputs for job in jobs]

    return read
