import pandas as pd
import pyarrow as pa
import pytest

from tests.loading import scores

TABLE = pd.DataFrame({"unused": [[1], [2], []], "p": [0.1, 0.2, 0.3], "y": pd.Categorical(["no", "yes", "no"])})


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_files_and_streams(load, refusal, write, tmp_path, writer, compression):
    table, path = pa.Table.from_pandas(TABLE), tmp_path / "d.bin"
    with writer(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as file:
        file.write_table(table, max_chunksize=2)
    assert scores(load(path)) == [0.1, 0.2, 0.3]
    assert "Feather" in refusal(write(path, path.read_bytes()[:-30]))
