import doctest
import multiprocessing
import pickle
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest
import spacy
import xel
from conftest import DEMO, RESOURCE, ROOT, cli

ENGINE = xel.Engine(DEMO)
MENTIONS = ["Sieben Wunder der Antiken Welt", "König", "Niederlande", "Xqzzvy", ""] * 20
TEXT = "😀 Albert Einstein verließ Deutschland."


def fields(answer):
    """With those that it does not unpack into, as the command writes them."""
    further = {"status": "linked", **vars(answer)}
    return answer._asdict() | {name: value for name, value in further.items() if value}


def test_answers_are_those_of_the_command_line():
    records = cli("retrieve", "-", "--lang", "de", "--top", "50", records=MENTIONS)
    found = [[[f"<{each.uri}>", each.score] for each in some] for some in ENGINE.retrieve(MENTIONS, lang="de", top=50)]
    assert found == [record["xel_cr_results"][text] for text, record in zip(MENTIONS, records, strict=True)]

    records = cli("link", "-", "--lang", "de", records=MENTIONS)
    links = [link and fields(link) for link in ENGINE.link(MENTIONS, lang="de")]
    assert links == [record["links"][text] for text, record in zip(MENTIONS, records, strict=True)]

    (record,) = cli("link", "-m", "Einstein", "-m", "Deutschland", "--context", TEXT)
    together = ENGINE.link(["Einstein", "Deutschland", "Einstein"], context=TEXT)
    assert [fields(link) for link in together] == [*record["links"].values(), record["links"]["Einstein"]]

    (record,) = cli("annotate", "-t", TEXT)
    assert [fields(mention) for mention in ENGINE.annotate(TEXT)] == record["mentions"] != []


def test_one_item_gives_one_answer():
    assert ENGINE.retrieve("Джон Клиз") == ENGINE.retrieve(iter(["Джон Клиз"]))[0]
    assert ENGINE.retrieve("Джон Клиз")[0].label == ENGINE.link("Джон Клиз", lang="ru").label == "John Cleese"
    found = ENGINE.retrieve("König", top=3)
    assert pickle.loads(pickle.dumps(found)) == [*found[:2], found[-1]] == pandas.Series([found]).explode().tolist()
    assert ENGINE.link(None) is ENGINE.link(float("nan")) is None
    assert ENGINE.link(["Germany\ud83d", 1984], lang="")[0].label == "Germany"
    assert ENGINE.retrieve("Stadt", kinds="class")[0].uri.startswith("http://dbpedia.org/ontology/")
    assert ENGINE.link_spans("🚀 Germany", [(2, 9)])[0].label == "Germany"
    assert ENGINE.link([]) == ENGINE.annotate("") == []


def test_pandas_columns_may_have_gaps():
    frame = pandas.DataFrame({"name": ["Deutschland", None, "Джон Клиз"], "lang": ["de", "de", None]})
    for table in frame, frame.astype("string"):
        links = ENGINE.link(table["name"], lang=table["lang"])
        assert [link and link.label for link in links] == ["Germany", None, "John Cleese"]
    with pytest.raises(xel.InputError, match="whole DataFrame"):
        ENGINE.link(frame)


def test_failures_have_their_classes(tmp_path):
    with pytest.raises(xel.HomeError, match="no home here"):
        xel.Engine(tmp_path)
    with pytest.raises(xel.InputError, match="French"):
        ENGINE.link("Paris", lang="French")
    with pytest.raises(ValueError, match="2 values for 1 items"):
        ENGINE.link(["Paris"], lang=["de", "ru"])
    with pytest.raises(xel.InputError, match="item 1: .*1,000 characters"):
        ENGINE.retrieve(["Bonn", "a" * 1001])
    with pytest.warns(UserWarning, match="item 0"):
        assert [bool(link) for link in ENGINE.link(["a" * 1001, "Germany"], errors="warn")] == [False, True]
    with pytest.raises(xel.InputError, match="not within the text"):
        ENGINE.link_spans("Bonn", [(0, 9, None)])


def test_other_threads_run_during_a_call():
    # With no switches by the clock, the other thread runs only if the call lets go of the GIL.
    calling, seen, interval = threading.Event(), [], sys.getswitchinterval()
    other = threading.Thread(target=lambda: seen.append(calling.wait()))
    sys.setswitchinterval(1000)
    try:
        other.start()
        calling.set()
        ENGINE.link(MENTIONS * 20)
        assert seen == [True]
    finally:
        sys.setswitchinterval(interval)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ENGINE.link, MENTIONS)) == [ENGINE.link(mention) for mention in MENTIONS]


def link_inherited(mention):
    return ENGINE.link(mention)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("work", [link_inherited, ENGINE.link])
def test_an_engine_survives_a_fork_and_pickling(work):
    expected = ENGINE.link("Deutschland")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(work, ["Deutschland"]).get(timeout=60) == expected


def test_the_spacy_component_finds_entities_or_links_given_ones():
    nlp = spacy.blank("de")
    nlp.add_pipe("xel", config={"home": str(DEMO)})
    expected = [("Albert Einstein", f"{RESOURCE}Albert_Einstein"), ("Deutschland", f"{RESOURCE}Germany")]
    assert [(span.text, span.kb_id_) for span in nlp(TEXT).ents] == expected
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "LOC", "pattern": "Deutschland"}])
    (span,) = nlp(TEXT).ents
    assert (span.text, span.kb_id_) == expected[1] and span._.xel_confidence > 0.5


@pytest.mark.filterwarnings("ignore:using xel's built-in demo")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_in_the_docs_hold(page, monkeypatch, tmp_path):
    monkeypatch.delenv("XEL_HOME", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, page, page, 0))
    assert outcome.attempted > 0 and outcome.failed == 0
