import pytest
import requests
import spacy
import spotlight
from conftest import RESOURCE, cli, serving

TEXTS = [
    ("Das ist doch gar nichts.", []),
    ("Er verließ Deutschland.", ["Germany"]),
    ("😀 Albert Einstein verließ Deutschland.", ["Albert_Einstein", "Germany"]),
]


@pytest.mark.parametrize("base", ["rest", "de"])
@pytest.mark.parametrize(("text", "pages"), TEXTS)
def test_pyspotlight(server, base, text, pages):
    if not pages:
        for operation in "annotate", "candidates":
            with pytest.raises(spotlight.SpotlightException):
                getattr(spotlight, operation)(f"{server}/{base}/{operation}", text)
        return
    found = spotlight.annotate(f"{server}/{base}/annotate", text)
    assert [each["URI"] for each in found] == [RESOURCE + page for page in pages]
    assert all(text[each["offset"] :].startswith(each["surfaceForm"]) for each in found)
    listed = spotlight.candidates(f"{server}/{base}/candidates", text)
    # Spotlight writes a single candidate as an object, and several as a list.
    resources = [each["resource"] for each in listed]
    assert [(each[0] if isinstance(each, list) else each)["uri"] for each in resources] == pages


def test_pyspotlight_filters(tmp_path):
    (tmp_path / "kb.csv").write_text("id,label,type\n1,Albert Einstein,dbo:Person\n2,New Zealand,dbo:Place\n")
    cli("build-index", tmp_path / "kb.csv", home=tmp_path / "home")
    with serving(home=tmp_path / "home") as url:

        def ids(**options):
            found = spotlight.annotate(f"{url}/en/annotate", "Albert Einstein never saw New Zealand.", **options)
            return [each["URI"] for each in found]

        assert ids() == [1, 2]
        assert ids(filters={"types": "DBpedia:Place"}) == [2]
        assert ids(filters={"types": "DBpedia:Place", "policy": "blacklist"}) == [1]
        for options in {"confidence": 1.0}, {"support": 1}:
            with pytest.raises(spotlight.SpotlightException):
                ids(**options)
        with pytest.raises(requests.HTTPError):
            ids(filters={"sparql": "SELECT * {}"})


@pytest.mark.parametrize("process", ["annotate", "spot", "candidates"])
def test_spacy_dbpedia_spotlight(server, process):
    nlp = spacy.blank("de")
    nlp.add_pipe("dbpedia_spotlight", config={"dbpedia_rest_endpoint": f"{server}/rest", "process": process})
    names = {"Germany": "Deutschland", "Albert_Einstein": "Albert Einstein"}
    for doc, (_, pages) in zip(nlp.pipe(text for text, _ in TEXTS * 50), TEXTS * 50, strict=True):
        assert [span.text for span in doc.ents] == [names[page] for page in pages]
        if process != "spot":
            assert [span.kb_id_ for span in doc.ents] == [RESOURCE + page for page in pages]
