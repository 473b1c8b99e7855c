"""tensord.spark on real PySpark, in local mode."""

import datetime
import sys

import numpy as np
import pytest
import tensord
import tensord.spark
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

from tests.support import predictions
from tests.support.pipelines import SHIPPED, write_pipeline
from tests.support.program import PACKAGE_FOLDER
from tests.support.server import Server


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(PACKAGE_FOLDER))
        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        builder = builder.config("spark.sql.session.timeZone", "Asia/Tokyo")
        with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 2).getOrCreate() as session:
            yield session


def echo(folder, **inputs):
    return tensord.load(write_pipeline(folder, row_wise=True, inputs=inputs, steps=[], outputs=[*inputs]) / "p.json")


def test_an_array_for_an_input_with_no_shape(spark, tmp_path):
    frame = spark.createDataFrame([([1.0, 2.0],), ([3.0, 4.0],)], "x array<double>")
    rows = tensord.spark.transform(frame, echo(tmp_path, x={"dtype": "float64"})).collect()
    assert [row.x for row in rows] == [[1, 2], [3, 4]]


def test_nested_columns_and_timestamps_give_what_the_server_gives(spark):
    def time(seconds):
        return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc)

    now = 1_750_000_000
    events = [[("click", item, now - 4000 * item) for item in range(1, count)] for count in range(5)]
    frame = spark.createDataFrame(
        [(id_, time(now), [(kind, item, time(at)) for kind, item, at in row], {}) for id_, row in enumerate(events)],
        "id int, now timestamp, events array<struct<type:string,item:long,time:timestamp>>, unread map<int,int>",
    )
    rows = tensord.spark.transform(frame, tensord.load(SHIPPED / "history.json"), keep=["id", "now"]).collect()

    records = [
        {"now": now, "events": [{"type": kind, "item": item, "time": at} for kind, item, at in row]} for row in events
    ]
    with Server("--pipelines", SHIPPED) as server:
        expected = server.post("/v1/pipelines/history?layout=records", {"records": records}).ok().json()["records"]
    for record in expected:
        record["age_hours"] = np.float32(record["age_hours"]).tolist()  # JSON has only a float32's shortest digits
    assert [row.asDict() | {"now": row.now.timestamp()} for row in rows] == [
        {"id": id_, "now": now} | record for id_, record in enumerate(expected)
    ]


def test_types_that_spark_lacks_keep_their_values(spark, tmp_path):
    pipeline = echo(
        tmp_path,
        byte={"dtype": "uint8", "shape": [-1], "from": "/a.b"},
        huge={"dtype": "uint64", "shape": [-1, 2]},
        half={"dtype": "float16", "shape": [-1]},
        grid={"dtype": "uint32", "shape": [-1, 1, 2]},
        words={"dtype": "string", "ragged": True, "shape": [-1, -1]},
    )
    frame = spark.createDataFrame(
        [(255, [str(2**64 - 1), "0"], 0.5, [[2**32 - 1, 1]], ["é", ""])],
        "`a.b` int, huge array<string>, half double, grid array<array<long>>, words array<string>",
    )
    result = tensord.spark.transform(frame, pipeline, keep=["a.b"])
    assert result.columns == ["a.b", "byte", "huge", "half", "grid", "words"]
    assert [tuple(row) for row in result.collect()] == [(255, 255, [2**64 - 1, 0], 0.5, [[2**32 - 1, 1]], ["é", ""])]


def test_a_bad_value_fails_the_job_with_the_engine_s_words(spark, tmp_path):
    frame = spark.createDataFrame([("old",)], "age string")
    with pytest.raises(PythonException, match='"old" is not a value of int64'):
        tensord.spark.transform(frame, echo(tmp_path, age={"dtype": "int64", "shape": [-1]})).collect()


def test_a_kept_column_that_is_absent_fails_before_any_job(spark):
    with pytest.raises((tensord.TensordError, ValueError, KeyError), match="label"):
        tensord.spark.transform(spark.range(1).toDF("age"), tensord.load(SHIPPED / "profile.json"), keep=["label"])


@pytest.mark.parametrize("kind", predictions.LABELS)
def test_a_model_gives_the_librarys_predictions(spark, tmp_path, kind):
    fitted = predictions.export_classifier(kind, tmp_path)
    frame = spark.createDataFrame(zip(*predictions.COLUMNS.values(), strict=True), "age int, plan string")
    rows = tensord.spark.transform(frame, tensord.load(tmp_path / f"{kind}.json")).collect()
    for output in predictions.OUTPUTS:
        predictions.assert_predicted(fitted, output, [row[output] for row in rows])


def test_bad_rows_keep_their_places(spark, tmp_path):
    cells = [[999], [999], [1], [999], [2]]  # the first batch has no good row
    frame = spark.createDataFrame(list(enumerate(cells)), "id long, x array<long>")
    rows = tensord.spark.transform(frame, echo(tmp_path, x={"dtype": "int8"}), keep=["id"], errors="skip").collect()
    assert [(row.id, row.x) for row in rows] == list(enumerate([None, None, [1], None, [2]]))
    assert [row.error is not None and "int8" in row.error for row in rows] == [True, True, False, True, False]


def test_a_member_of_a_struct_is_kept(spark, tmp_path):
    frame = spark.createDataFrame([(1, (7, "a")), (2, None)], "x long, user struct<id:int,name:string>")
    result = tensord.spark.transform(frame, echo(tmp_path, x={"dtype": "int64", "shape": [-1]}), ["user.id"])
    assert [row.asDict() for row in result.collect()] == [{"user.id": 7, "x": 1}, {"user.id": None, "x": 2}]


def test_only_the_chosen_outputs_reach_the_workers(spark, tmp_path):
    number = {"dtype": "int64", "shape": [-1]}
    frame = spark.createDataFrame([(1, 2, 3)], "x long, y long, z long")
    result = tensord.spark.transform(frame, echo(tmp_path, x=number, y=number, z=number), ["y"], outputs=["z", "x"])
    assert (result.columns, tuple(result.first())) == (["y", "z", "x"], (2, 3, 1))
