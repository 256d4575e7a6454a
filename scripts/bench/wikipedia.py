"""`xel setup --release latest` on generated dumps, and what parts of the world add to accuracy."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import dumps, linking, mirror, names, world
from .kit import CUTS, Bench, Word, heading, link_copy, mean, row

LANGUAGES = ("de", "ru")
# Where DBpedia publishes each generated file.
DBPEDIA = {
    "ids": "generic/page/2022.12.01/page_lang=en_ids",
    "types": "mappings/instance-types/2022.12.01/instance-types_lang=en_specific",
    "facts": "mappings/mappingbased-objects/2022.12.01/mappingbased-objects_lang=en",
    "abstracts": "text/short-abstracts/2022.12.01/short-abstracts_lang=en",
    "anchors": "generic/anchor-text/2022.12.01/anchor-text_lang=en",
}


def create_mirror(bench: Bench) -> Path:
    """Dumps of the real size. The file `new-title` names an article that DBpedia lacks."""
    if not (root := bench.work / "mirror").exists():
        partial = root.with_suffix(".partial")
        articles, redirects = dumps.write_wikipedias(bench, partial, dumps.REAL_SIZE, LANGUAGES)
        dumps.write_dbpedia(bench, partial, dumps.REAL_SIZE, articles, redirects)
        (partial / "new-title").write_text(articles[-1], encoding="utf-8")
        (partial / "index.html").write_text(f'<a href="{dumps.DATE}/">{dumps.DATE}/</a>')
        partial.rename(root)
    return root


def full_size(bench: Bench) -> None:
    root = create_mirror(bench)
    files = {f"/{path.parent.name}/{dumps.DATE}/{path.name}": path for path in root.glob("*wiki/*")}
    files |= {f"/{path.name}/": root / "index.html" for path in root.glob("*wiki")}
    files |= {f"/repo/dbpedia/{path}.ttl.bz2": root / name for name, path in DBPEDIA.items()}
    files |= {f"/fasttext/vectors-aligned/{path.name}": path for path in (bench.data / "vectors").iterdir()}
    files["/2016-10/dbpedia_2016-10.nt"] = bench.data / "world/ontology.nt"
    with tempfile.TemporaryDirectory(dir=bench.work) as directory, mirror.serve(files, ("fine",)) as url:
        home = Path(directory, "home")
        command: list[Word] = ["setup", *LANGUAGES, "--mirror", url]
        estimate, made = bench.xel(home, *command, "--dry-run").json()["estimate"], bench.xel(home, *command)
        info, downloads = made.json()["home"], sum(each["bytes"] for each in made.json()["files"])
        heading("GB", "download", "disk", "memory", "minutes")
        expected = (estimate[f"{name}_bytes"] / 1e9 for name in ("download", "disk", "memory"))
        row("`--dry-run`, at 5 MB/s", *expected, estimate["seconds"] / 60)
        row("measured", downloads / 1e9, (downloads + info["bytes"]) / 1e9, made.megabytes / 1e3, made.seconds / 60)
        print(f"\n{info['index']['names']:,} names; `retrieve` answers {bench.rate(home):,.0f} mentions a second.")
        for name, code in (("СССР", "ru"), ((root / "new-title").read_text("utf-8"), "en")):
            print(bench.xel(home, "link", "-m", name, "--lang", code, "--format", "table").stdout)


def built(bench: Bench, folder: str, files: Iterable[Path]) -> Path:
    """A home with the world's packs."""
    link_copy(bench.home("train"), home := Path(folder, "home"))
    bench.xel(home, "build-index", *files, "--replace-index")
    return home


def same_names(bench: Bench) -> None:
    """The world's titles, redirects and labels as Wikipedia's tables, with its other files as they are."""
    others = [path for path in (bench.data / "world").iterdir() if not path.name.startswith(("labels", "redirects"))]
    heading("Missing names", "R@1", "R@10", "R@100", "R@1000")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        dumps.write_wikipedias(bench, Path(folder), dumps.Size(), ())
        tables = built(bench, folder, [*Path(folder).glob("enwiki/*.gz"), *others])
        for name, home in (("the world", bench.home("world")), ("the same as tables", tables)):
            scores = bench.xel(home, "eval", "retrieval", *names.gold(bench, "missing")).json()["mean"]
            row(name, *(scores[cut] for cut in CUTS))


def links(bench: Bench) -> None:
    """What anchors and page links add to `link`."""
    heading("Without", "precision", "recall", "accuracy")
    for left_out in ("", "anchor_text", "page_links"):
        with tempfile.TemporaryDirectory(dir=bench.work) as folder:
            files = [path for path in (bench.data / "world").iterdir() if not path.name.startswith(left_out)]
            scores = linking.english(bench, built(bench, folder, files) if left_out else bench.home("world"))
            row(left_out or "nothing", *mean([linking.pooled(scores[name]) for name in linking.ENGLISH[:3]])[:3])


def aliases(bench: Bench) -> None:
    """What each language's own aliases add to `annotate`."""
    heading("News", "precision", "recall", "F1")
    with tempfile.TemporaryDirectory(dir=bench.work) as directory:
        files = [path for path in (bench.data / "world").iterdir() if path.name != "aliases.ttl.gz"]
        for name, home in (("the world", bench.home("world")), ("without aliases", built(bench, directory, files))):
            row(name, *mean(list(world.score_news(bench, home).values()))[:3])
