"""Generated dumps of Wikipedia and DBpedia. They have the names of the world, and others made of the same words."""

import gzip
import hashlib
import json
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, cycle, islice
from pathlib import Path
from urllib.parse import quote

from . import cases, names
from .kit import Bench

DATE = "20260101"
COLUMNS = {
    "page": "page_id page_namespace page_title page_is_redirect page_is_new page_random page_touched "
    "page_links_updated page_latest page_len page_content_model page_lang",
    "redirect": "rd_from rd_namespace rd_title rd_interwiki rd_fragment",
    "page_props": "pp_page pp_propname pp_value pp_sortkey",
    "langlinks": "ll_from ll_lang ll_title",
}
# The share of foreign titles that equal the English one.
SAME_TITLE_SHARE = 0.4
ONTOLOGY = "http://dbpedia.org/ontology/"
# The texts of links that repeat, which make up the rest of that file.
FREQUENT_ANCHOR_COUNT = 1_000_000


@dataclass(frozen=True)
class Size:
    """Row counts. With none, a dump has just the world's names."""

    pages: int = 0
    articles: int = 0
    redirects: int = 0
    langlinks: int = 0
    # Of each other Wikipedia.
    foreign_pages: int = 0
    foreign_redirects: int = 0
    # Of DBpedia. The later articles are newer than its release.
    old_articles: int = 0
    facts: int = 0
    anchor_lines: int = 0
    anchor_texts: int = 0


REAL_SIZE = Size(
    pages=60_000_000,
    articles=7_000_000,
    redirects=11_000_000,
    langlinks=35_000_000,
    foreign_pages=8_000_000,
    foreign_redirects=2_400_000,
    old_articles=6_400_000,
    facts=22_000_000,
    anchor_lines=225_000_000,
    anchor_texts=23_000_000,
)


def split_into_batches(items: Iterable[str], size: int) -> Iterator[list[str]]:
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, size)), [])


def write_compressed(path: Path, lines: Iterable[str], command: tuple[str, ...] = ("gzip", "-1")) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file) as process:
        assert process.stdin
        for batch in split_into_batches(lines, 64):
            process.stdin.write(("\n".join(batch) + "\n").encode())


def quote_sql(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def write_table(directory: Path, table: str, rows: Iterable[str]) -> None:
    """`directory` is named after its Wikipedia."""
    columns = "".join(f"  `{name}` varbinary(255),\n" for name in COLUMNS[table].split())
    header = f"-- MariaDB dump\n-- Database: {directory.name}\nCREATE TABLE `{table}` (\n{columns}  KEY (`a`)\n);"
    inserts = (f"INSERT INTO `{table}` VALUES ({'),('.join(batch)});" for batch in split_into_batches(rows, 8000))
    path = directory / f"{directory.name}-{DATE}-{table}.sql.gz"
    write_compressed(path, chain([header], inserts, ["-- Dump completed"]))


def write_pages(directory: Path, articles: list[str], redirects: dict[str, str], page_count: int) -> None:
    """Pages of other namespaces fill the table up to `page_count`."""
    others = islice(cycle(articles), max(0, page_count - len(articles) - len(redirects)))
    pages = chain(((0, title, 0) for title in articles), ((0, title, 1) for title in redirects))
    pages = chain(pages, ((1, title, 0) for title in others))
    rows = (
        f"{n},{namespace},{quote_sql(title.replace(' ', '_'))},{is_redirect},0,0.{n}{n},"
        f"'{DATE}000000','{DATE}000000',{n},1000,'wikitext',NULL"
        for n, (namespace, title, is_redirect) in enumerate(pages, 1)
    )
    write_table(directory, "page", rows)
    targets = enumerate(redirects.values(), len(articles) + 1)
    write_table(directory, "redirect", (f"{n},0,{quote_sql(title.replace(' ', '_'))},'',''" for n, title in targets))


def write_status(directory: Path) -> None:
    files = {
        path.name: {"size": path.stat().st_size, "sha1": hashlib.sha1(path.read_bytes()).hexdigest()}
        for path in directory.glob("*.gz")
    }
    (directory / "dumpstatus.json").write_text(json.dumps({"jobs": {"tables": {"status": "done", "files": files}}}))


def read_literals(paths: Iterable[Path]) -> Iterator[tuple[str, str, str]]:
    """The English title, the language and the text of each triple."""
    for path in sorted(paths):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for found in filter(None, (re.match(r'(\S+) \S+ (".*")@(\S+) \.$', line) for line in lines)):
                yield names.title_of(found[1]), found[3], json.loads(found[2], strict=False)


def replace_last_word(name: str, donor: str) -> str:
    head = name.rsplit(" ", 1)[0]
    # Matching ignores signs, so a head without letters would make the name an exact match of the donor's word.
    return f"{head if any(map(str.isalnum, head)) else 'Signs'} {donor.rsplit(' ', 1)[-1]}"


def create_titles(titles: list[str], taken: set[str], title_count: int) -> Iterator[tuple[str, str]]:
    """New titles, each with the one of `titles` that it is derived from."""
    chance = random.Random(len(taken))
    derived = ((replace_last_word(own := chance.choice(titles), chance.choice(titles)), own) for _ in count())
    for title, own in islice((each for each in derived if each[0] not in taken), max(title_count, 0)):
        taken.add(title)
        yield title, own


def write_wikipedias(bench: Bench, root: Path, size: Size, codes: Iterable[str]) -> tuple[list[str], list[str]]:
    """Writes `enwiki`, and the pages and redirects of each of `codes`. Returns the English articles and redirects."""
    chance, redirects = random.Random(0), dict(cases.pairs(bench, "redirects_en.ttl.gz"))
    known = [title for title in dict.fromkeys(cases.labels(bench)) if title not in redirects]
    labels, taken = list(read_literals(bench.data.glob("world/labels_en_uris_*.gz"))), {*known, *redirects}
    articles = known + [title for title, _ in create_titles(known, taken, size.articles - len(known))]
    redirects |= create_titles(known, taken, size.redirects - len(redirects))
    ids, directory = {title: n for n, title in enumerate(articles, 1)}, root / "enwiki"
    write_pages(directory, articles, redirects, size.pages)
    items = (f"{n},'wikibase_item','Q{n}',NULL" for n in ids.values())
    descriptions = (
        f"{n},'wikibase-shortdesc',{quote_sql('Something called ' + title)},NULL" for title, n in ids.items()
    )
    write_table(directory, "page_props", chain(items, descriptions if size.pages else ()))
    foreign_titles: dict[str, list[str]] = {code: [] for code in codes}

    def list_language_links() -> Iterator[tuple[int, str, str]]:
        yield from ((ids[title], code, label) for title, code, label in labels if title in ids)
        for _ in range(size.langlinks - len(labels)):
            n, index = 1 + int(len(articles) * chance.random() ** 2), chance.randrange(len(labels) - 100)
            _, code, label = labels[index]
            is_same = chance.random() < SAME_TITLE_SHARE
            yield n, code, articles[n - 1] if is_same else replace_last_word(label, labels[index + 1 + n % 99][2])

    def format_link(page_id: int, code: str, title: str) -> str:
        if code in foreign_titles:
            foreign_titles[code].append(title)
        return f"{page_id},'{code}',{quote_sql(title)}"

    write_table(directory, "langlinks", (format_link(*link) for link in list_language_links()))
    write_status(directory)
    aliases = defaultdict[tuple[str, str], list[str]](list)
    for title, code, alias in read_literals([bench.data / "world/aliases.ttl.gz"]):
        aliases[title, code].append(alias)
    for code, titles in foreign_titles.items():
        taken = set(titles)
        own = {alias: label for title, its, label in labels if its == code for alias in aliases.get((title, code), ())}
        own = {alias: label for alias, label in own.items() if alias not in taken}
        own |= create_titles(titles, taken | set(own), size.foreign_redirects - len(own))
        write_pages(root / f"{code}wiki", list(dict.fromkeys(titles)), own, size.foreign_pages)
        write_status(root / f"{code}wiki")
    return articles, list(redirects)


def to_uri(title: str) -> str:
    return "<" + names.RESOURCE + re.sub(r'["%<>?\\^`{|}]', lambda sign: quote(sign[0]), title.replace(" ", "_")) + ">"


def write_dbpedia(bench: Bench, directory: Path, size: Size, articles: list[str], redirects: list[str]) -> None:
    """Only the texts of links are in bzip2, which `lbzip2` writes. The world's own triples come first."""
    chance, uris = random.Random(0), [to_uri(title) for title in articles[: size.old_articles]]

    def read_world(name: str) -> list[str]:
        with gzip.open(bench.data / "world" / name, "rt", encoding="utf-8") as lines:
            return [line.rstrip("\n") for line in lines if line.startswith("<")]

    def choose_index() -> int:
        return int(len(uris) * chance.random() ** 3)

    ids = chain(enumerate(uris, 1), enumerate(map(to_uri, redirects), len(articles) + 1))
    integer = "<http://www.w3.org/2001/XMLSchema#integer>"
    write_compressed(directory / "ids", (f'{uri} <{ONTOLOGY}wikiPageID> "{n}"^^{integer} .' for n, uri in ids))
    for name, source in (("types", "more_types_en.ttl.gz"), ("abstracts", "short_abstracts_en.ttl.gz")):
        lines = read_world(source)
        subjects, rests = {line.split(" ", 1)[0] for line in lines}, [line.split(" ", 1)[1] for line in lines]
        write_compressed(
            directory / name, chain(lines, (f"{uri} {chance.choice(rests)}" for uri in uris if uri not in subjects))
        )
    lines = read_world("more_objects_en.ttl.gz")
    properties = [line.split(" ", 2)[1] for line in lines[::1000]]
    subjects_in_turn = islice(cycle(uris), size.facts - len(lines))
    facts = (f"{uri} {chance.choice(properties)} {uris[choose_index()]} ." for uri in subjects_in_turn)
    write_compressed(directory / "facts", chain(lines, facts))

    def format_anchor(index: int, text: str) -> str:
        return f"{uris[index]} <{ONTOLOGY}wikiPageWikiLinkText> {json.dumps(text, ensure_ascii=False)}@en ."

    def create_rare_anchor(index: int) -> str:
        return format_anchor(index, f"{articles[index]} {chance.choice(articles).rsplit(' ', 1)[-1]}")

    distinct = chain(
        (format_anchor(index, articles[index]) for index in range(len(uris))),
        (create_rare_anchor(choose_index()) for _ in range(size.anchor_texts - len(uris))),
    )
    write_compressed(anchors := directory / "anchors", distinct, ("lbzip2",))
    lines = read_world("anchor_text_en.ttl.gz")[:FREQUENT_ANCHOR_COUNT]
    lines += [
        format_anchor(index := choose_index(), articles[index]) for _ in range(FREQUENT_ANCHOR_COUNT - len(lines))
    ]
    chance.shuffle(lines)
    write_compressed(frequent := directory / "frequent", lines, ("lbzip2",))
    # A file of bzip2 may have any number of streams, so these are compressed only once.
    with anchors.open("ab") as file:
        file.writelines([frequent.read_bytes()] * ((size.anchor_lines - size.anchor_texts) // FREQUENT_ANCHOR_COUNT))
    frequent.unlink()
