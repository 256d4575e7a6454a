"""Gold names in many languages, and a home of some of them."""

import csv
import json
import lzma
import random
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from make_name_model import is_held_out, sitelinks

from .kit import Bench

RESOURCE = "http://dbpedia.org/resource/"
PRESENT_NAMES = 700
LINKS = 12_000


def title_of(uri: str) -> str:
    return unquote(uri.strip("<>").removeprefix(RESOURCE)).replace("_", " ")


def write_gold(path: Path, language: str, pairs: Iterable[tuple[str, str]]) -> None:
    """`pairs` are mentions with the English titles of their entities."""
    records = [
        {"lang": language, "keywords": [mention], "uris": [f"<{RESOURCE}{title.replace(' ', '_')}>"]}
        for mention, title in pairs
    ]
    path.write_text(json.dumps(records, ensure_ascii=False), encoding="utf-8")


def mistyped(name: str, chance: random.Random) -> str:
    place = chance.randrange(len(name))
    return name[:place] + chance.choice(["", chance.choice(name), 2 * name[place]]) + name[place + 1 :]


def gold(bench: Bench, kind: str) -> list[Path]:
    """A file for each language. `missing` names are not in the world's home; `unseen` ones are those of them whose
    entity the name model never trained on, and `novel` ones those that no other entity has either. Training takes the
    last, since the others would teach it that a name's own entity is never the right one.
    `linked` are the texts of Wikipedia's links; `present` ones are in it, though a quarter get a typing error."""
    folder = bench.work / "names"
    if not folder.exists():
        folder.mkdir()
        links, chance = sitelinks(bench.kit / "data/world/names.tsv.xz"), random.Random(0)
        taken = {name.lower() for title, others in links for name in (title, *others.values())}
        counts = {title: len(others) for title, others in links}
        for file in sorted(bench.kit.glob("data/world/missing-names/*.json")):
            pairs = [(each["keywords"][0], title_of(each["uris"][0])) for each in json.loads(file.read_bytes())]
            write_gold(folder / f"missing_{file.stem}.json", file.stem, pairs)
            write_gold(folder / f"novel_{file.stem}.json", file.stem, (p for p in pairs if p[0].lower() not in taken))
            write_gold(folder / f"unseen_{file.stem}.json", file.stem, (each for each in pairs if is_held_out(each[1])))
        for code in ["en", *(file.stem[-2:] for file in sorted(folder.glob("missing_*")))]:
            named = [(names.get(code, title), title) for title, names in links if code == "en" or code in names]
            sample = chance.sample(named, PRESENT_NAMES * (5 if code == "en" else 1))
            bare = [(re.sub(r" \(.*\)$", "", name), title) for name, title in sample]
            typed = [(mistyped(name, chance) if chance.random() < 0.25 else name, title) for name, title in bare]
            write_gold(folder / f"present_{code}.json", code, typed)
            # People ask for well-known things far more often, and now and then for a mere part of a name.
            known = chance.choices(named, [counts[title] ** 2 for _, title in named], k=len(sample) // 2)
            write_gold(
                folder / f"popular_{code}.json", code, ((re.sub(r" \(.*\)$", "", name), title) for name, title in known)
            )
            starts = (name.split()[0] for name, _ in known if " " in name and name.split()[0].isalpha())
            write_gold(
                folder / f"parts_{code}.json", code, ((word, "(none)") for word in starts if word.lower() not in taken)
            )
        lines = lzma.decompress((bench.kit / "data/world/english/wikipedia-train.jsonl.xz").read_bytes()).splitlines()
        mentions = chance.sample(
            [each for line in lines for each in json.loads(line)["mentions"] if each["uri"]], LINKS
        )
        write_gold(folder / "linked_en.json", "en", ((each["text"], title_of(each["uri"])) for each in mentions))
    return sorted(folder.glob(f"{kind}_*.json"))


def training_gold(bench: Bench) -> list[Path]:
    """The keywords of questions are given several times, since they are fewer than the names."""
    return [
        *bench.qald * 8,
        *bench.titles,
        *(file for kind in ("novel", "present", "linked") for file in gold(bench, kind)),
    ]


def table_home(bench: Bench) -> Path:
    """Like a user's own table: some thousand English names, and nothing else."""
    if not (home := bench.work / "table").exists():
        records = (record for file in training_gold(bench) for record in json.loads(file.read_bytes()))
        uris = sorted({uri.strip("<>") for record in records for uri in record["uris"] if RESOURCE in uri})
        with (bench.work / "table.csv").open("w", encoding="utf-8", newline="") as out:
            titles = sorted({*map(title_of, uris[::2])})
            csv.writer(out).writerows([("id", "label"), *((RESOURCE + t.replace(" ", "_"), t) for t in titles)])
        bench.xel(home, "build-index", bench.work / "table.csv")
    return home
