"""Gold for names in running text that real gold has too seldom: tagged sentences in which one name is replaced."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from make_name_model import sitelinks

from . import cases
from .kit import Bench
from .small_worlds import uri
from .tagged import Record, as_record, proper_nouns, tagged, wikiann

# A surname alone denotes a person with pages in so many languages, and this share of its bearers' squared counts.
MIN_FAMOUS_LANGUAGES = 35
MIN_FAMOUS_SHARE = 0.6
# It denotes nobody in particular if no bearer has more languages, or a larger share.
MAX_OBSCURE_LANGUAGES = 10
MAX_OBSCURE_SHARE = 0.15
SENTENCES_PER_LANGUAGE = 260
MAX_SENTENCE_CHARS = 220

# The text before a name, and the text after it.
Frame = tuple[str, str]


@cache
def read_frames(bench: Bench) -> dict[tuple[str, str], list[Frame]]:
    """By language and type."""
    corpora = {code: some[1] for code, some in wikiann(bench).items()}
    corpora |= {path.name[:2]: tagged(path) for path in sorted(bench.kit.glob("data/ner/universal/*-dev.iob2.gz"))}
    records = [as_record(sentence, code, True) for code, sentences in corpora.items() for sentence in sentences]
    records += [record for _, _, some in proper_nouns(bench) for record in some]
    frames = defaultdict[tuple[str, str], list[Frame]](list)
    for record in (each for each in records if len(each["text"]) < MAX_SENTENCE_CHARS):
        for mention in record["mentions"]:
            frame = (record["text"][: mention["start"]], record["text"][mention["end"] :])
            frames[record["lang"], mention["type"]] += [frame] * (len("".join(frame).encode()) > 20)
    return frames


def fill_frames(code: str, kind: str, *parts: tuple[Frame, str, str | None]) -> Record:
    """Each part is a frame, the name to put into it, and the title of its entity."""
    text, mentions = "", []
    for (before, after), name, title in parts:
        start = len(text + before)
        mentions.append({"start": start, "end": start + len(name), "type": kind, "uri": title and uri(title)})
        text += f"{before}{name}{after}\n"
    return {"text": text.rstrip(), "lang": code, "mentions": mentions, "partial": True}


def find_surname(name: str) -> str | None:
    parts = re.split(r"[ ·・]", name)
    return None if len(parts) < 2 or "(" in name else name.split(",")[0] if "," in name else parts[-1]


def list_surnames(bench: Bench) -> Iterator[Record]:
    """A surname alone, and one before or after the full name, though something else may be better known by it."""
    chance, classes, frames = random.Random(0), cases.read_classes(bench), read_frames(bench)
    pages = {title: names | {"en": title} for title, names in sitelinks(bench.kit / "data/world/names.tsv.xz")}
    bearers = defaultdict[str, list[str]](list)
    for title in sorted(pages, key=lambda title: -len(pages[title])):
        bearers[title.rsplit(" ", 1)[-1]].append(title)
    famous, obscure, overshadowed, others = [], [], [], []
    for surname, titles in bearers.items():
        # The Russian Wikipedia inverts the names of persons.
        people = [each for each in titles if classes.get(each) in cases.PERSONS or ", " in pages[each].get("ru", "")]
        people, count = [each for each in people if " " in each], len(pages[titles[0]])
        others += [each for each in people[:4] if len(pages[each]) > MAX_OBSCURE_LANGUAGES]
        lead = count**2 / sum(len(pages[each]) ** 2 for each in titles)
        if people[:1] == titles[:1] and count >= MIN_FAMOUS_LANGUAGES and lead >= MIN_FAMOUS_SHARE:
            famous.append(titles[0])
        elif count <= MAX_OBSCURE_LANGUAGES or lead <= MAX_OBSCURE_SHARE:
            obscure += people[:3]
        elif titles[0] == surname and count >= MIN_FAMOUS_LANGUAGES:
            overshadowed += people[:8]
    for code, own in ((code, own) for (code, kind), own in frames.items() if kind == "PER" and len(own) > 20):
        for pool, share in ((famous, 1.0), (obscure, 0.3), (overshadowed, 0.4), (others, 0.8)):
            named = [(title, find_surname(pages[title].get(code, ""))) for title in pool]
            named = [(title, surname) for title, surname in named if surname and len(surname.encode()) > 3]
            count = int(share * SENTENCES_PER_LANGUAGE * (4 if code == "en" else 1))
            for title, short in chance.sample(named, min(len(named), count)):
                full = " ".join(pages[title][code].split(", ")[::-1])
                parts: list[tuple[Frame, str, str | None]] = [(chance.choice(own), full, title)] * (
                    pool is overshadowed or pool is others
                )
                parts.append((chance.choice(own), str(short), None if pool is obscure else title))
                yield fill_frames(code, "PER", *parts[:: chance.choice([1, 1, -1])])


def list_possessive_names(bench: Bench) -> Iterator[Record]:
    """English names that end like a possessive."""
    chance, frames = random.Random(0), read_frames(bench)
    titles = sorted({title for title in cases.labels(bench) if re.fullmatch(r"([A-Z]\w+ )?[A-Z]\w+'s", title)})
    # Before a noun, it would be a possessive after all.
    own = [
        frame for kind in ("ORG", "LOC") for frame in frames["en", kind] if re.match(r"\W{2}| \w{2,3} |\.", frame[1])
    ]
    for title in chance.choices(titles, k=SENTENCES_PER_LANGUAGE * 2):
        yield fill_frames("en", "ORG", (chance.choice(own), title, title))
