import io
import json

import numpy as np
import pandas as pd
import pytest
import yaml
from pyarrow import fs

import evalreport
from evalreport.core.errors import ConfigError, DataError
from evalreport.scaffold.command import propose_config
from tests.loading import scores
from tests.servers import HOST, free_port

SECRET = "wJalr-not-a-real-secret"
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"y": RNG.integers(0, 2, 50_000), "p": RNG.random(50_000)})


def parquet(table):
    table.to_parquet(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture(scope="module")
def bucket(s3_port):
    import boto3

    login = {"aws_access_key_id": "tester", "aws_secret_access_key": SECRET, "region_name": "us-east-1"}
    client = boto3.client("s3", endpoint_url=f"http://{HOST}:{s3_port}", **login)
    client.create_bucket(Bucket="private-bucket")
    unused = pd.DataFrame(RNG.random((len(TABLE), 20))).add_prefix("x")
    objects = {
        "scored/region=n/part-0.parquet": parquet(TABLE[:30]),
        "scored/region=s/part-0.csv": TABLE[30:60].to_csv(index=False).encode(),
        "scored/_SUCCESS": b"",
        "marked": b"",
        "marked/inner": b"",
        "marked/inner/a.csv": b"y,p\n0,0.5\n",
        "wide.parquet": parquet(TABLE.join(unused)),
        "long.csv": TABLE.to_csv(index=False).encode(),
    }
    for key, content in objects.items():
        client.put_object(Bucket="private-bucket", Key=key, Body=content)
    return {key: len(content) for key, content in objects.items()}


@pytest.fixture(autouse=True)
def point_at(monkeypatch, s3_port, bucket):
    def point_at(port):
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://{HOST}:{port}")

    login = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": "us-east-1"}
    for name, value in (login | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    point_at(s3_port)
    return point_at


def test_a_partitioned_folder_a_glob_and_a_list(load):
    assert scores(load(None, path="s3://private-bucket/scored/")) == TABLE.p[:60].tolist()
    assert scores(load(None, path="s3://private-bucket/scored", where={"region": "s"})) == TABLE.p[30:60].tolist()
    assert scores(load(None, path="s3://private-bucket/scored/*/*.parquet")) == TABLE.p[:30].tolist()
    assert len(scores(load(None, path=["s3://private-bucket/long.csv", "s3://private-bucket/scored"]))) == 50_060


def test_only_the_named_columns_are_fetched(load, relay, point_at, s3_port, bucket):
    point_at((counter := relay(s3_port)).port)
    assert scores(load(None, path="s3://private-bucket/wide.parquet", group=False)) == TABLE.p.tolist()
    assert counter.passed < bucket["wide.parquet"] / 5


def test_the_report_names_the_last_part_only():
    dataset = {"path": "s3://private-bucket/scored/", "target": "y"}
    report = evalreport.run({"dataset": dataset, "model": {"probability": "p"}})
    written = report.results.to_json().decode()
    assert json.loads(written)["data"]["source"] == "scored"
    assert not [word for word in ("private-bucket", HOST, SECRET, "s3:") if word in written]


def test_a_missing_object_suggests_its_neighbour(refusal):
    assert "Did you mean long.csv" in refusal(None, path="s3://private-bucket/lang.csv")
    assert "no such file" in refusal(None, path="s3://no-bucket/long.csv")


@pytest.mark.parametrize("name", ["long.csv", "wide.parquet"])
@pytest.mark.parametrize("drops", [True, False], ids=["drops", "stalls"])
def test_a_store_that_fails_in_mid_read_gives_no_rows(refusal, relay, point_at, s3_port, name, drops):
    point_at(relay(s3_port, 700_000, drops).port)
    message = refusal(None, path=f"s3://private-bucket/{name}", timeout=1.5)
    assert message.startswith(f"s3://private-bucket/{name}: ") and "export it again" not in message


def test_a_store_that_is_down(refusal, point_at):
    point_at(free_port())
    assert "s3://private-bucket/long.csv: " in refusal(None, path="s3://private-bucket/long.csv", timeout=2)


@pytest.mark.parametrize(
    "url",
    [
        f"s3://tester:{SECRET}@bucket/d.csv",
        f"s3://bucket/d.csv?endpoint_override={SECRET}",
        f"abfs://container@{SECRET}.example/d.csv",
        f"https://example.com/d.csv?token={SECRET}",
        f"postgresql://analyst:{SECRET}@example.com/db",
    ],
)
@pytest.mark.parametrize("key", ["path", "join", "database", "name", None])
def test_a_url_with_a_login_or_a_host_is_refused_and_not_repeated(url, key):
    dataset = url if key is None else {"target": "y", "id": "i", key: url}
    with pytest.raises(ConfigError) as caught:
        evalreport.run({"dataset": dataset, "model": "lda"})
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize(("scheme", "client"), [("gs", "GcsFileSystem"), ("az", "AzureFileSystem")])
def test_other_stores_go_through_their_own_clients(load, monkeypatch, write, tmp_path, scheme, client):
    class Client(fs.SubTreeFileSystem):
        def get_file_info(self, asked):  # that of GCS lists no folder that lacks a marker object
            found = super().get_file_info(asked)
            return [it for it in found if it.is_file or scheme == "az"] if isinstance(found, list) else found

    write("bucket/scored/a.csv", TABLE[:4])
    write("bucket/scored/b/c/d.csv", TABLE[4:9])
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_NAME", "account")
    stand_in = Client(str(tmp_path), fs.LocalFileSystem())
    monkeypatch.setattr(fs, client, lambda *_, **__: stand_in, raising=False)
    assert scores(load(None, path=f"{scheme}://bucket/scored")) == TABLE.p[:9].tolist()


def test_an_error_that_quotes_a_key_is_redacted(load, monkeypatch):
    def refuse(**_):
        raise OSError(f"the key {SECRET} is wrong")

    monkeypatch.setattr(fs, "S3FileSystem", refuse)
    with pytest.raises(DataError, match=r"the key \*\*\* is wrong") as caught:
        load(None, path="s3://private-bucket/long.csv")
    assert caught.value.__context__ is None


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("AccountKey=a2V5==", {"account_key": "a2V5=="}),
        ("SharedAccessSignature=sv=1&sig=x", {"sas_token": "?sv=1&sig=x"}),
        ("EndpointSuffix=cloud.example", {"blob_storage_authority": ".blob.cloud.example"}),
        ("BlobEndpoint=https://me.blob.cloud.example/", {"dfs_storage_authority": ".dfs.cloud.example"}),
        (f"BlobEndpoint=http://{HOST}:1/me", {"blob_storage_authority": f"{HOST}:1", "blob_storage_scheme": "http"}),
    ],
)
def test_a_connection_string_of_azure(refusal, monkeypatch, setting, expected):
    given = {}

    def client(account, **options):
        given.update(options, account=account)
        raise OSError("the key a2V5== is wrong")

    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", f"AccountName=me;{setting};")
    monkeypatch.setattr(fs, "AzureFileSystem", client, raising=False)
    message = refusal(None, path="az://container/d.csv")
    assert given.items() >= (expected | {"account": "me"}).items()
    assert ("a2V5" in message) == ("account_key" not in expected)


def test_an_empty_object_may_mark_a_folder(load):
    assert scores(load(None, path="s3://private-bucket/marked/")) == [0.5]


def test_init_takes_a_url(tmp_path):
    assert (
        yaml.safe_load(propose_config("s3://private-bucket/scored", "y", tmp_path))["dataset"]["path"]
        == "s3://private-bucket/scored"
    )
