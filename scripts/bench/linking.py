"""The accuracy and speed of `xel link`, and the training of its built-in model.

Documents and tables are cut into three folds, as gold entities are. A fold is scored by a linker that did not see it.
"""

import csv
import difflib
import gzip
import json
import lzma
import random
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice, pairwise, product
from pathlib import Path

from make_name_model import sitelinks

from . import cases, names, screening, silver, small_worlds, substitution, texts
from . import records as record_cases
from .kit import FOLDS, ROOT, Bench, Word, heading, link_copy, mean, row
from .tagged import Record, linked_paragraphs, linked_sentences

ENGLISH = ("tweeki", "reddit-posts", "wned-wiki", "shadowlinks-top")
RECORD_SETS = ("abt-buy", "amazon-google", "fodors-zagats", "ofac-companies", "ofac-persons")
MODEL_KINDS = ("recogniser", "lattice", "spotter", "linker")
# For each fold, languages whose texts it does not train on at all.
LEFT_OUT = ((), ("he", "pl"), ("th", "fi"), ("hi", "tr"))


def corpus(bench: Bench, name: str) -> Path:
    return bench.kit / f"data/nif/{name}.ttl.gz"


def fold_of(key: str) -> int:
    return zlib.crc32(key.encode()) % FOLDS + 1


def read(path: Path) -> list[Record]:
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return list(json.loads(content)) if path.suffix == ".json" else [json.loads(line) for line in content.splitlines()]


def write(bench: Bench, name: str, records: Iterable[Record]) -> Path:
    (path := bench.work / f"linking/{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def lone(name: str, gold: str, **fields: str) -> Record:
    return {"keywords": [name], "uris": [gold] if gold else [], **fields}


def rows_of(sheet: Path) -> list[Record]:
    with sheet.open(encoding="utf-8", newline="") as lines:
        return [lone(each["name"].strip(), each["gold"]) for each in csv.DictReader(lines)]


def own_home(bench: Bench, name: str, source: Path) -> Path:
    if not (home := bench.work / "linking" / name).exists():
        bench.xel(home, "build-index", source)
    return home


def joins(bench: Bench) -> Iterator[tuple[str, Path, list[Record]]]:
    """Each table's name, its home, and its gold."""
    for sheet in sorted(bench.kit.glob("data/own/joins/*.names.csv")):
        name = sheet.name.split(".")[0]
        yield name, own_home(bench, name, sheet.with_name(f"{name}.reference.csv")), rows_of(sheet)


def generated(bench: Bench) -> Iterator[tuple[Path, Path]]:
    if not (folder := bench.work / "generated").exists():
        folder.mkdir()
        chance = random.Random(0)
        for number, table in enumerate(cases.tables(bench)):
            with (folder / f"{number}.csv").open("w", encoding="utf-8", newline="") as out:
                groups = [f"group {chance.randrange(2 + number // 4)}" for _ in table.labels]
                csv.writer(out).writerows([("id", "label", "group"), *zip(count(), table.labels, groups)])
            records = [lone(name, "" if place is None else str(place)) for name, place in table.queries]
            # A value that agrees says less about a near miss, which often has it too.
            for record in records[::5]:
                alike = (
                    difflib.get_close_matches(record["keywords"][0], table.labels[:300], 1)
                    if chance.random() < 0.5
                    else []
                )
                own = [*map(int, record["uris"]), *map(table.labels.index, alike), chance.randrange(len(groups))]
                record["group"] = groups[own[0]]
            # A conflicting value denotes a namesake. One that merely differs does so half of the time.
            for record in (each for each in records[1::8] if each["uris"]):
                record["group"] = chance.choice([*chance.choices(groups, k=3), "former group"])
                is_ambiguous = record["group"] == "former group" and chance.random() < 0.5
                if record["group"] != groups[int(record["uris"][0])] and not is_ambiguous:
                    record["uris"] = []
            (folder / f"{number}.json").write_text(json.dumps(records))
    for source in sorted(folder.glob("*.csv")):
        yield own_home(bench, f"generated-{source.stem}", source), source.with_suffix(".json")


def write_table(bench: Bench, name: str, rows: Iterable[Iterable[object]]) -> Path:
    with (path := bench.work / "linking" / name).open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    return path


def table_rows(path: Path) -> list[list[str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines))


def web_tables(bench: Bench, wants: Callable[[int], bool], limit: int | None = None) -> list[Path]:
    """Those of some folds, with only the rows that have gold."""
    tables = [path for path in sorted(bench.kit.glob("data/world/tables/*.csv")) if wants(fold_of(path.name))]
    return [
        write_table(bench, path.name, [cells for cells in table_rows(path) if cells[-1]][:limit]) for path in tables
    ]


def city_sheet(bench: Bench) -> tuple[Path, Path]:
    """A home that lacks some cities, and a sheet of cities with their countries that are not in the scored one."""
    chance, (header, *cities) = random.Random(0), table_rows(bench.kit / "data/own/cities.csv.gz")
    scored = {cell for cells in table_rows(bench.kit / "data/own/cities-sheet.csv") for cell in (cells[0], cells[-1])}
    kept = {cells[0] for cells in cities if chance.random() < 0.85}
    source = write_table(bench, "some-cities.csv", [header, *(cells for cells in cities if cells[0] in kept)])
    rows = [("name", "country", "gold")]
    for city, label, aliases, country, _ in chance.sample(
        [cells for cells in cities if scored.isdisjoint(cells[:2])], 12_000
    ):
        thing = cases.Thing(label, aliases.split("|") if aliases else [])
        changes = [cases.retyped, cases.slip, cases.slip, cases.other_name] if city in kept else [cases.retyped]
        name = chance.choice(changes)(thing, chance) or label
        rows.append((name, country, city if city in kept else ""))
    return own_home(bench, "some-cities", source), write_table(bench, "city-sheet.csv", rows)


def translated_tables(bench: Bench) -> Iterator[tuple[Path, Path]]:
    """Small homes with packs, and foreign titles of which they lack some."""
    records = [each | {"lang": path.stem[-2:]} for path in bench.titles for each in read(path)]
    random.Random(0).shuffle(records)
    for start, end in pairwise((0, 100, 300, 700, 1600, 3000)):
        kept = {each["uris"][0].strip("<>") for each in records[start:end][(end - start) // 5 :]}
        rows = [("id", "label"), *((uri, names.title_of(uri)) for uri in sorted(kept))]
        if not (home := bench.work / f"linking/translated-{start}").exists():
            link_copy(bench.home("train"), home)
            bench.xel(home, "build-index", write_table(bench, "translated.csv", rows), "--replace-index")
        yield home, write(bench, f"translated-{start}", records[start:end])


def news(bench: Bench, fold: int, to_gold: Callable[[Record], Record] = texts.to_news_gold) -> list[Record]:
    """The articles outside `fold`, whose languages are left out altogether too."""
    files = (path for path in sorted(bench.kit.glob("data/world/news/*.jsonl")) if path.stem not in LEFT_OUT[fold])
    return [to_gold(each) for path in files for each in read(path) if fold_of(each["id"]) != fold]


def short_texts(bench: Bench) -> list[Record]:
    paragraphs = read(bench.kit / "data/world/english/wikipedia-train.jsonl.xz")
    counts = Counter(word for each in paragraphs for word in each["text"].split() if word.islower())
    return list(texts.list_short_texts(bench, cases.read_classes(bench), {word for word in counts if counts[word] > 2}))


def detected_gold(bench: Bench, fold: int) -> Iterator[tuple[Path, Path]]:
    """Texts in which the linker also learns from the spans that xel detects."""
    chance, world, data = random.Random(0), bench.home("world"), bench.kit / "data/world"

    def documents(pattern: str) -> list[Record]:
        paths = (path for path in sorted(data.glob(pattern)) if path.stem not in LEFT_OUT[fold])
        return [each for path in paths for each in read(path) if fold_of(each["text"]) != fold]

    paragraphs, classes = read(data / "english/wikipedia-train.jsonl.xz"), cases.read_classes(bench)
    invented = list(texts.with_invented_surnames(paragraphs, chance))
    typed = [each for path in sorted(data.glob("spans/*.jsonl")) for each in enumerate(read(path))]
    linked = list(linked_sentences(bench, [each for number, each in typed if number % FOLDS + 1 != fold]))
    partial = [*documents("sentences/*.jsonl"), *invented[::3]]
    partial += [texts.without_common_nouns(each, classes) for each in documents("english/wned-wiki.jsonl")[::3]]
    partial += [each for record in linked[::3] for each in texts.cut_fragments(record, chance)]
    partial += linked + [each for each in linked if each["lang"] == "en"] * 3
    # The other English gold favors rare senses, so English news counts several times.
    complete = news(bench, fold, texts.to_sentence_gold)
    # Without short texts, a name would seem to need much context.
    short = [each for article in complete for each in texts.split_sentences(article, chance)] + short_texts(bench)
    partial += [
        each for each in linked_paragraphs(bench) if len(each["text"]) < 250 and each["lang"] not in LEFT_OUT[fold]
    ]
    complete += [each for each in complete if each["lang"] == "en"] * 3 + short
    posts = [*documents("english/tweeki.jsonl"), *documents("english/reddit-posts.jsonl")]
    complete += [texts.without_common_nouns(each, classes) for each in posts]
    records = [each | {"detect": True} for each in complete + [each | {"partial": True} for each in partial]]
    yield world, write(bench, "detected", records)
    replaced = [*substitution.list_surnames(bench), *substitution.list_possessive_names(bench)]
    replaced = [each | {"detect": True} for each in replaced if each["lang"] not in LEFT_OUT[fold]]
    yield world, write(bench, "replaced", replaced)
    yield world, write(bench, "invented-surnames", invented[1::3])
    for number, home in enumerate((bench.home("train"), ROOT / "demo", names.table_home(bench))):
        yield home, write(bench, f"detected-{number}", records[number::13])
    # People type well-known names in lower case too.
    lowered = [each | {"text": each["text"].lower()} for each in linked if each["text"].isascii()]
    fragments = [each for record in linked for each in texts.cut_fragments(record, chance)]
    marked = [each | {"partial": True} for each in linked[::2] + lowered + fragments[::2]]
    plain = [each | {"detect": True} for each in short[::2] + marked]
    yield ROOT / "demo", write(bench, "detected-plain", plain)
    popular = [each for path in names.gold(bench, "popular") for each in read(path)]
    famous = list(texts.list_famous_names(bench, classes))
    russian = [each for each in famous if each["lang"] == "ru"]
    inflected = write(bench, "inflected", chain(famous[::2], texts.inflect([*popular, *famous, *russian * 3], chance)))
    yield from ((home, inflected) for home in (world, ROOT / "demo"))
    fillers = [each["text"][: each["text"].find(" ", 60)] for each in paragraphs]
    for number, (rows, own) in enumerate(texts.term_homes(bench, fillers)):
        yield (
            own_home(bench, f"terms-{number}", write_table(bench, "terms.csv", rows)),
            write(bench, f"terms-{number}", own),
        )


def read_aliases(bench: Bench) -> list[cases.Thing]:
    """Organisations with their other names in the Latin script."""
    classes, others = cases.read_classes(bench), defaultdict[str, list[str]](list)
    with gzip.open(bench.data / "world/aliases.ttl.gz", "rt", encoding="utf-8") as lines:
        for subject, _, literal in (line.split(" ", 2) for line in lines if line.startswith("<")):
            name, _, code = literal[1:].rpartition('"@')
            others[names.title_of(subject)] += [name] * (code[:2] in ("en", "es", "fr", "nl") and "\\" not in name)
    for source, target in cases.pairs(bench, "redirects_en.ttl.gz"):
        others[target].append(cases.bare(source))
    titles = (title for title in others if others[title] and classes.get(title) in (*cases.COMPANIES, "SoccerClub"))
    return [cases.Thing(cases.bare(title), others[title]) for title in titles]


def record_gold(bench: Bench, fold: int) -> Iterator[tuple[Path, Path]]:
    chance, classes = random.Random(0), cases.read_classes(bench)
    for name in (name for number, name in enumerate(RECORD_SETS) if number % FOLDS + 1 != fold):
        home = own_home(bench, name, bench.kit / f"data/own/records/{name}.reference.csv.gz")
        header, *rows = table_rows(bench.kit / f"data/own/records/{name}.queries.csv.gz")
        yield home, write_table(bench, f"{name}.csv", [header, *chance.choices(rows, k=3000)])
    pools = cases.read_pools(bench)
    for number, (reference, queries) in enumerate(
        chain(record_cases.tables(pools), screening.list_tables(pools["people"]))
    ):
        home = own_home(bench, f"records-{number}", write_table(bench, "reference.csv", reference))
        yield home, write_table(bench, f"records-{number}.csv", queries)
    forms = [
        lone(name, names.RESOURCE + title.replace(" ", "_"))
        for name, title in record_cases.written_forms(classes, cases.labels(bench), chance)
    ]
    yield bench.home("world"), write(bench, "forms", forms * 2)
    for number in range(4):
        uris = sorted({each["uris"][0] for each in forms[number::4] if chance.random() < 0.8})
        rows = [["id", "label"], *([uri, names.title_of(uri)] for uri in uris)]
        yield (
            own_home(bench, f"forms-{number}", write_table(bench, "reference.csv", rows)),
            write(bench, f"forms-{number}", forms[number::4]),
        )
    with gzip.open(bench.data / "world/more_objects_en.ttl.gz", "rt", encoding="utf-8") as lines:
        triples = [line.split()[:3] for line in islice(lines, 0, None, 4) if line.count("/resource/") == 2]
    facts = [(names.title_of(subject), relation, names.title_of(value)) for subject, relation, value in triples]
    for number, rows in enumerate(record_cases.fact_tables(facts, chance)):
        yield bench.home("world"), write_table(bench, f"facts-{number}.csv", rows)
    countries = {subject: value for subject, relation, value in facts if relation.endswith("/country>")}
    counts = {title: len(others) for title, others in sitelinks(bench.kit / "data/world/names.tsv.xz")}
    places = record_cases.list_place_tables(cases.labels(bench), counts, countries, chance)
    for number, rows in enumerate(chain(places, record_cases.list_code_tables(cases.labels(bench), classes, chance))):
        yield bench.home("world"), write_table(bench, f"places-{number}.csv", rows)
    aliased = read_aliases(bench)
    for number, (reference, records) in enumerate(record_cases.list_exact_alias_tables(aliased, random.Random(0))):
        home = own_home(bench, f"exact-aliases-{number}", write_table(bench, "reference.csv", reference))
        yield home, write(bench, f"exact-aliases-{number}", records)
    for number, (reference, queries) in enumerate(record_cases.list_alias_tables(aliased, chance)):
        home = own_home(bench, f"aliases-{number}", write_table(bench, "reference.csv", reference))
        yield home, write_table(bench, f"aliases-{number}.csv", queries)
    popular = read(next(path for path in names.gold(bench, "popular") if path.stem.endswith("_en")))
    for number, rows in enumerate(record_cases.mixed_columns(classes, popular, chance)):
        yield bench.home("world"), write_table(bench, f"mixed-{number}.csv", rows)


def small_table_gold(bench: Bench) -> Iterator[tuple[Path, Path]]:
    """Users' first tables are small, and the large sets would outweigh them."""
    chance, classes = random.Random(1), cases.read_classes(bench)
    for number, (rows, records) in enumerate(record_cases.look_alike_names(classes, chance)):
        yield (
            own_home(bench, f"look-alikes-{number}", write_table(bench, "reference.csv", rows)),
            write(bench, f"look-alikes-{number}", records),
        )
    forms = list(record_cases.written_forms(classes, cases.labels(bench), chance))
    for number in range(20):
        own = chance.sample(forms, 120)
        titles = sorted({title for _, title in own[:100]})
        rows = [["id", "label"], *([f"e{index}", title] for index, title in enumerate(titles))]
        records = [lone(name, f"e{titles.index(title)}" if title in titles else "") for name, title in own]
        yield (
            own_home(bench, f"small-forms-{number}", write_table(bench, "reference.csv", rows)),
            write(bench, f"small-forms-{number}", records),
        )
    for number, (triples, records) in enumerate(small_worlds.list_namesake_homes(cases.labels(bench), chance)):
        (source := bench.work / "linking/namesakes.nt").write_text(triples, encoding="utf-8")
        yield own_home(bench, f"namesakes-{number}", source), write(bench, f"namesakes-{number}", records)
    pages = [each for each in sitelinks(bench.kit / "data/world/names.tsv.xz") if len(each[1]) > 30]
    for number, (size, code) in enumerate(product((3, 6, 12, 40, 150), ("ru", "ru", "ko", "ko", "ar", "he", "tr"))):
        sampled = chance.sample([each for each in pages if "(" not in each[1].get(code, "(")], size + size // 3)
        written = [" ".join(others[code].split(", ")[::-1]) for _, others in sampled]
        rows = [["id", "label", "language"]]
        for index in range(size):
            # The English label may be of no help.
            label = chance.choice([sampled[index][0], f"Q{index}"])
            rows += [[str(index), label, ""], [str(index), written[index], code]]
        records = [lone(name, str(index) * (index < size), lang=code) for index, name in enumerate(written)]
        records = list(texts.inflect(chance.choices(records, k=60), chance))
        yield (
            own_home(bench, f"inflected-{number}", write_table(bench, "reference.csv", rows)),
            write(bench, f"inflected-{number}", [*records[::2], *(each | {"lang": None} for each in records[1::2])]),
        )
    yield from (pair for pair in generated(bench) if pair[1].with_suffix(".csv").stat().st_size < 10_000)


def further_gold(bench: Bench, fold: int) -> Iterator[tuple[Path, Path]]:
    """Homes, each with a file that has nothing of `fold`. Small sets of real gold are given several times."""
    chance, world, sparse, data = random.Random(0), bench.home("world"), bench.home("train"), bench.kit / "data/world"

    def documents(path: Path) -> list[Record]:
        return [each for each in read(path) if fold_of(each["text"]) != fold]

    for name, times in zip(ENGLISH, (5, 8, 2, 2), strict=True):
        yield world, write(bench, name, documents(data / f"english/{name}.jsonl") * times)
    paragraphs = read(data / "english/wikipedia-train.jsonl.xz")
    yield world, write(bench, "wikipedia", paragraphs[:1400])
    yield sparse, write(bench, "wikipedia-sparse", paragraphs[-300:])
    yield sparse, write(bench, "tweets-sparse", documents(data / "english/tweeki.jsonl"))
    questions = [each for path in sorted(data.glob("sentences/*.jsonl")) for each in documents(path)]
    yield world, write(bench, "sentences", questions)
    yield sparse, write(bench, "sentences-sparse", questions[::4])
    yield from ((world, table) for table in web_tables(bench, lambda own: own != fold, 200))
    foreign = list(linked_paragraphs(bench))
    yield world, write(bench, "foreign", foreign)
    yield from ((home, write(bench, "foreign-some", foreign[::5])) for home in (sparse, ROOT / "demo"))
    yield city_sheet(bench)
    yield from translated_tables(bench)
    yield from small_worlds.homes(bench)

    present = [read(path) for path in names.gold(bench, "present")]
    made_up = [
        lone(name, "", lang=records[0]["lang"])
        for records in present
        for name in islice(cases.invented([each["keywords"][0] for each in records], chance), len(records) // 8)
    ]
    known = cases.labels(bench)
    taken = {title.lower() for title in known}
    parts = [each for path in names.gold(bench, "parts") for each in read(path)]
    yield world, write(bench, "parts", [each for each in parts if each["keywords"][0].lower() not in taken])
    titled = cases.titles(bench, known, chance)
    yield (
        world,
        write(bench, "titles", [lone(name, names.RESOURCE + title.replace(" ", "_")) for name, title in titled]),
    )
    for home in (world, sparse, ROOT / "demo"):
        yield home, write(bench, "invented", made_up)
    # A small home with links and abstracts, which lacks most entities.
    yield (
        ROOT / "demo",
        write(
            bench,
            "popular-demo",
            [each | {"lang": None} for path in names.gold(bench, "popular") for each in read(path)],
        ),
    )
    yield ROOT / "demo", write(bench, "wikipedia-demo", paragraphs[-400:])
    yield ROOT / "demo", write(bench, "names-demo", [each for records in present for each in records[::3]])
    yield (
        ROOT / "demo",
        write(
            bench, "tweets-demo", [each for name in ENGLISH[:2] for each in documents(data / f"english/{name}.jsonl")]
        ),
    )

    labelled, voxel = bench.work / "silver.jsonl", bench.work / "voxel_en.ttl"
    if not labelled.exists():
        silver.write_strict_voxel(corpus(bench, "voxel-en"), voxel)
        silver.write(bench.data / "kb", labelled)
    # RSS-500 is for non-commercial use, so nothing trains on it.
    for path in (voxel, corpus(bench, "kore50"), write(bench, "silver", read(labelled)[:800])):
        yield from ((world, path), (sparse, path))
    for name, home, records in joins(bench):
        if fold_of(name) != fold:
            yield home, write(bench, name, chance.sample(records, min(len(records), 600)) * 3)
    yield from generated(bench)


def hold_out(fold: int) -> list[Word]:
    return ["--hold-out", f"{fold}/{FOLDS}"] if fold else []


def train_lattice(bench: Bench, model: Path, fold: int) -> None:
    files = [*bench.qald, bench.kit / "data/qald/qald_en.json", *bench.titles]
    trained = bench.xel(bench.home("train"), "train", "retrieval", *files, *hold_out(fold)).json()
    # This linker is adapted from the built-in one, which has seen every fold.
    del trained["retrieval"]["linker"]
    model.write_text(json.dumps(trained, indent=2) + "\n")


def train_linker(bench: Bench, model: Path, fold: int, models: list[Word]) -> None:
    some = [record for path in names.gold(bench, "present") for record in read(path)][::4]
    some += [record for path in names.gold(bench, "novel") for record in read(path)]
    affixing = (path for path in names.gold(bench, "novel") if path.stem[-2:] in ("ar", "he", "ko", "ru"))
    some += texts.inflect([record for path in affixing for record in read(path)[::2]], random.Random(0))
    some += [record for path in names.gold(bench, "popular") for record in read(path)]
    some += [record for record in read(names.gold(bench, "linked")[0]) if record["keywords"][0][:1].isupper()][::3]
    unnamed = [{**record, "lang": None} if number % 3 == 0 else record for number, record in enumerate(some)]
    files = [*bench.qald * 2, bench.kit / "data/qald/qald_en.json", *bench.titles[::2], write(bench, "names", unnamed)]
    options: list[Word] = [*hold_out(fold), *models]
    options += [
        word
        for pair in chain(
            further_gold(bench, fold), detected_gold(bench, fold), record_gold(bench, fold), small_table_gold(bench)
        )
        for word in ("--at", *pair)
    ]
    options += ["--from-scratch", "--also-home", bench.home("train"), "-o", model]
    bench.xel(bench.home("world"), "train", "linker", *files, *options)


def pooled(parts: list[Record]) -> list[float]:
    """Precision, recall, accuracy with a link forced, and the calibration error in percent."""
    right = sum(part["recall"] * part["in_kb"] / 100 for part in parts)
    links = sum(part["recall"] * part["in_kb"] / part["precision"] for part in parts if part["precision"])
    gold, bins = sum(part["in_kb"] for part in parts), list(zip(*(part["calibration"] for part in parts), strict=True))
    gaps = sum(abs(sum(each["confidence"] - each["right"] for each in same)) for same in bins)
    first = sum(part["top_accuracy"] * part["in_kb"] for part in parts)
    return [
        100 * right / max(links, 1),
        100 * right / gold,
        first / gold,
        100 * gaps / max(sum(each["mentions"] for same in bins for each in same), 1),
    ]


def fold_models(bench: Bench, fold: int) -> list[Word]:
    """The options for the models that did not see `fold`."""
    models = [bench.work / f"{kind}-{fold}.json" for kind in MODEL_KINDS]
    if not all(model.exists() for model in models):
        raise SystemExit(f"there are no models for fold {fold}; run the step train_folds first")
    return [word for model in models for word in ("--model", model)]


def english(bench: Bench, home: Path) -> dict[str, list[Record]]:
    """Each corpus's scores in each fold."""

    def score(name: str, fold: int) -> Record:
        own = (each for each in read(bench.kit / f"data/world/english/{name}.jsonl") if fold_of(each["text"]) == fold)
        models = fold_models(bench, fold)
        return dict(bench.xel(home, "eval", "linking", write(bench, "test", own), *models).json()["files"][0])

    return {name: [score(name, fold) for fold in range(1, FOLDS + 1)] for name in ENGLISH}


def linking(bench: Bench) -> None:
    tables, world = [], bench.home("world")
    scores = english(bench, world)
    cities = own_home(bench, "cities", bench.kit / "data/own/cities.csv.gz")
    for fold in range(1, FOLDS + 1):
        options = fold_models(bench, fold)

        def score(home: Path, *arguments: Word, options: list[Word] = options) -> list[Record]:
            return list(bench.xel(home, "eval", "linking", *arguments, *options).json()["files"])

        for name, home, files in (
            ("cells of web tables", world, web_tables(bench, fold.__eq__)),
            ("cities", cities, [bench.kit / "data/own/cities-sheet.csv"]),
            ("missing names", world, [*names.gold(bench, "missing"), "--fold", f"{fold}/{FOLDS}"]),
            ("QALD, world", world, [*bench.qald, "--fold", f"{fold}/{FOLDS}"]),
            ("QALD, sparse", bench.home("train"), [*bench.qald, "--fold", f"{fold}/{FOLDS}"]),
            ("RSS-500, sparse", bench.home("train"), [corpus(bench, "rss-500")]),
        ):
            scores.setdefault(name, []).extend(score(home, *files))
        own_tables = ((home, records) for name, home, records in joins(bench) if fold_of(name) == fold)
        tables += [score(home, write(bench, "test", records))[0] for home, records in own_tables]
    heading("", "precision", "recall", "accuracy", "calibration error")
    for name, parts in scores.items():
        row(name, *pooled(parts))
    row("mean of the first three", *mean([pooled(scores[name]) for name in ENGLISH[:3]]))
    row("cities: right", statistics.mean(part["accuracy"] for part in scores["cities"]))
    row("own tables", *mean([pooled([part]) for part in tables])[:3], pooled(tables)[3])
