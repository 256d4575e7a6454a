import csv
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pyspark
import pytest
import requests
import xel.spark
from conftest import DEMO, ROOT, cli, serving
from pyspark.sql import SparkSession

WORDS = ["Deutschland", "Джон Клиз", "Sieben Wunder der Antiken Welt", "Xqzzvy", "Albert Einstein verließ Deutschland."]
ROWS = [(number, WORDS[number % len(WORDS)] + " x" * (number % 3)) for number in range(240)]
PARTITIONS = 8
FIELDS = ("uri", "label", "confidence", "status")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    archive = shutil.make_archive(folder / "home", "zip", DEMO)
    # The cluster's workers keep their files under SPARK_HOME.
    (home := folder / "spark-home").mkdir()
    for part in "bin", "jars", "python":
        (home / part).symlink_to(Path(pyspark.__file__).with_name(part))
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=str(home))
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.archives", f"{archive}#xel-home")
    builder = builder.config("spark.ui.enabled", False).config("spark.sql.warehouse.dir", folder)
    with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 10).getOrCreate() as session:
        yield session


def frame(spark, rows):
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, PARTITIONS), "id long, name string")


def links(rows):
    return [row.xel_uri and {field: row[f"xel_{field}"] for field in FIELDS} for row in sorted(rows)]


def expected_links():
    records = cli("link", "-", "--lang", "de", records=[name for _, name in ROWS])
    found = (record["links"][name] for (_, name), record in zip(ROWS, records, strict=True))
    return [link and {field: link[field] for field in FIELDS} for link in found]


def test_results_are_those_of_the_command_line(spark):
    assert links(xel.spark.link(frame(spark, ROWS), "name", home="xel-home", lang="de").collect()) == expected_links()

    annotated = sorted(xel.spark.annotate(frame(spark, ROWS), "name", home=DEMO, lang="de").collect())
    records = cli("annotate", "-", "--lang", "de", records=[name for _, name in ROWS])
    expected = [[{"wikidata": None, "wikipedia": None} | each for each in record["mentions"]] for record in records]
    assert [[each.asDict() for each in row.xel_mentions] for row in annotated] == expected


def test_a_rows_other_columns_are_evidence(spark, cities):
    rows = spark.createDataFrame([(0, "Lagos", "Portugal"), (1, "Lagos", None)], "id long, name string, Land string")
    linked = sorted(xel.spark.link(rows, "name", home=cities, compare={"Land": "country"}).collect())
    assert [(row.xel_uri, row.xel_status) for row in linked] == [("lagos-pt", "linked"), (None, "ambiguous")]


def test_a_record_gets_one_answer_from_every_interface(spark, tmp_path):
    cli("build-index", ROOT / "toydata/watch_list.csv", home=(home := tmp_path / "home"))
    rows = list(csv.DictReader((sheet := ROOT / "toydata/customers.csv").read_text().splitlines()))

    def get_answer(link):
        return link and (link["uri"], link["confidence"])

    def get_table_answers(table):
        return [row["xel_uri"] and (row["xel_uri"], row["xel_confidence"]) for row in table]

    expected = [get_answer(each["links"][each["name"]]) for each in cli("link", sheet, "--column", "name", home=home)]
    assert [each and each[0] for each in expected] == ["w1", "w3", None]
    assert get_table_answers(xel.Engine(home).link_table(rows, "name")) == expected
    assert get_table_answers(xel.spark.link(spark.createDataFrame(rows), "name", home=home).collect()) == expected
    with serving(home=home) as url:
        for row, answer in zip(rows, expected, strict=True):
            cells = {column: cell for column, cell in row.items() if column != "name"}
            linked = requests.post(f"{url}/v1/link", json={"mention": row["name"], **cells}).json()
            assert get_answer(linked["links"][row["name"]]) == answer
            query = {"query": row["name"], "properties": [{"pid": pid, "v": value} for pid, value in cells.items()]}
            best = requests.post(f"{url}/reconcile", {"queries": json.dumps({"q": query})}).json()["q"]["result"][0]
            assert ((best["id"], round(best["score"] / 100, 3)) if best["match"] else None) == answer


def test_a_bad_row_gets_an_error_and_the_job_goes_on(spark):
    rows = spark.createDataFrame([(0, None), (1, "a" * 1001), (2, "Deutschland")], "id long, name string").coalesce(1)
    empty, long, good = sorted(xel.spark.link(rows, "name", home=DEMO).collect())
    assert (empty.xel_uri, empty.xel_error, good.xel_label) == (None, None, "Germany")
    assert "1,000 characters" in long.xel_error


def test_an_executor_may_be_killed_midway(spark, tmp_path):
    killed = tmp_path / "killed"

    def kill_once(batches):
        for batch in batches:
            yield batch
            if 130 in batch["id"].to_pylist() and not killed.exists():
                process = os.getpid()
                while b"CoarseGrainedExecutorBackend" not in Path(f"/proc/{process}/cmdline").read_bytes():
                    process = int(Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[1])
                killed.touch()
                os.kill(process, signal.SIGKILL)

    linked = xel.spark.link(frame(spark, ROWS), "name", home="xel-home", lang="de")
    assert links(linked.mapInArrow(kill_once, linked.schema).collect()) == expected_links()
    assert killed.exists()
