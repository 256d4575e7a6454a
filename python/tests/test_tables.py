"""The whole job in Python: build, update, link a frame, look an entity up, and the wheel's command."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pandas
import polars
import pytest
import xel
from conftest import ROOT, cli

CITIES = [
    {"code": 1, "label": "Lagos", "country": "Nigeria", "aliases": ["Eko"], "wikidata": "Q8673"},
    {"code": 2, "label": "Lagos", "country": "Portugal", "aliases": [], "wikidata": None},
    {"code": 3, "label": "Munich", "country": None, "aliases": ["München"], "wikidata": "Q1726"},
]
ORDERS = [{"City": "Lagos", "Land": "Portugal"}, {"City": "München", "Land": None}, {"City": "Lagos", "Land": None}]


def column(frame, name):
    cells = [row[name] for row in frame] if isinstance(frame, list) else frame[name].to_list()
    return [None if pandas.isna(cell) else cell for cell in cells]


@pytest.mark.parametrize("table", [list, pandas.DataFrame, polars.DataFrame])
def test_a_home_is_built_updated_and_asked_with_any_kind_of_table(table, tmp_path):
    assert xel.build(table(CITIES), tmp_path, columns={"id": "code"})["resources"] == 3
    orders = table(ORDERS)
    linked = xel.Engine(tmp_path).link_table(orders, "City", compare={"Land": "country"}, add="country", candidates=1)
    assert type(linked) is type(orders) and column(linked, "Land") == ["Portugal", None, None]
    assert column(linked, "xel_uri") == ["2", "3", None]
    assert column(linked, "xel_status") == ["linked", "linked", "ambiguous"]
    assert column(linked, "xel_wikidata") == [None, "Q1726", None]
    assert column(linked, "xel_country") == ["Portugal", None, None]
    assert column(linked, "xel_candidate_1_confidence")[2] < 0.5 < column(linked, "xel_confidence")[0]

    report = xel.update(table([{"id": 4, "label": "Porto"}]), tmp_path, delete=[1])
    assert (report["added"], report["deleted"]) == (1, 1)
    assert [link.uri for link in xel.Engine(tmp_path).link(["Lagos", "Porto"])] == ["2", "4"]


def test_a_frame_gets_what_the_command_gives_its_file(tmp_path):
    xel.build(ROOT / "toydata/cities.csv", home := tmp_path / "home")
    orders = pandas.DataFrame({"name": ["Paris", "Gorle", "Lagos"], "Country": ["USA", "Italy", "Nigeria"]})
    orders.to_csv(tmp_path / "orders.csv", index=False)
    links = [each["links"][each["name"]] for each in cli("link", tmp_path / "orders.csv", home=home)]
    linked = xel.Engine(home).link_table(orders, "name")
    assert column(linked, "xel_confidence") == [link and link["confidence"] for link in links]
    assert "xel_uri" in xel.Engine(home).link_table(orders[:0], "name")


def test_faults_name_their_row_or_column(tmp_path):
    with pytest.raises(xel.InputError, match=r'entity 2: "b" has no label'):
        xel.build([{"id": "a", "label": "A"}, {"id": "b", "label": None}], tmp_path)
    with pytest.raises(xel.InputError, match='no column "Town"'):
        xel.Engine.demo().link_table(ORDERS, "Town")


def test_an_entity_is_found_by_any_of_its_ids(tmp_path):
    xel.build(CITIES, tmp_path, columns={"id": "code"})
    engine = xel.Engine(tmp_path)
    lagos = engine.entity("http://www.wikidata.org/entity/Q8673")
    assert (lagos.uri, lagos.names, lagos.properties) == ("1", {"en": ["Lagos", "Eko"]}, {"country": ["Nigeria"]})
    assert engine.entity("9") is None
    uri, _, _ = link = pickle.loads(pickle.dumps(engine.link("München")))
    assert (uri, link.wikidata) == ("3", "Q1726")


def test_the_wheel_has_the_command(tmp_path):
    command = [Path(sys.executable).with_name("xel"), "link", "--home", ROOT / "demo", "-m", "Джон Клиз"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == cli("link", "-m", "Джон Клиз")
    assert subprocess.run([*command, "--top", "0"], capture_output=True, check=False).returncode == 2


def test_entities_from_memory_may_be_none_and_a_fault_names_its_entity(tmp_path):
    xel.build([{"id": "a", "label": "Alpha"}, {"id": "b", "label": "Beta"}], tmp_path)
    assert xel.update([], tmp_path, delete=["b"])["deleted"] == 1
    with pytest.raises(xel.InputError, match="^entity 2: "):
        xel.build([{"id": "a", "label": "Alpha"}, {"id": None, "label": "Beta"}], tmp_path)
