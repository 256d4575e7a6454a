"""Generated gold for the linker: tables as users have them, with variants of their names and with near misses.

A table gets most of a run of similar names, so that those which it lacks are hard to tell from those that it has.
"""

import bz2
import csv
import gzip
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, product

from make_name_model import sitelinks

from .kit import ROOT, Bench
from .names import mistyped, title_of

LEGAL_FORMS = ("Inc.", "Ltd", "GmbH", "AG", "S.A.", "S.p.A.", "LLC", "plc", "Corp.", "Corporation", "B.V.", "Co., Ltd.")
PERSONS = ("Scientist", "Person", "Writer", "OfficeHolder", "MilitaryPerson", "Politician", "Artist", "SoccerPlayer")
COMPANIES = ("Company", "Bank", "Airline", "RecordLabel", "Publisher", "University", "PoliticalParty", "Organisation")
SCRIPTS = ("ru", "ru", "uk", "el", "ja", "ar", "he", "ko", "zh", "de", "fr", "es", "pl", "tr", "lv", "cs")
LONG_LEGAL_FORMS = ("Limited Liability Company", "Joint Stock Company", "PT", "OOO", "SIA", "UAB")
HONORIFICS = ("Dr.", "Mr", "Mrs.", "Prof. Dr.", "Sen.", "", "")
DEGREES = ("", "", ", MD", ", Ph.D.", " OBE", ", CPA, MBA")
# Added to a name, each of these makes it that of something else.
DISTINGUISHING_WORDS = ("Jr.", "III", "Pro", "Plus", "Energy", "Capital", "North", "Mini", "Health", "Mobile", "beta")
SIZES = (8, 15, 30, 60, 120, 300, 1000, 4000)
QUERIES = 600


@dataclass
class Thing:
    label: str
    # Its true names in other languages, and the titles that redirect to it.
    others: list[str] = field(default_factory=list)


@dataclass
class Table:
    labels: list[str]
    # A name, and the place of its label or None.
    queries: list[tuple[str, int | None]]


Change = Callable[[Thing, random.Random], str]


@cache
def read_name_table(name: str) -> dict[str, list[str]]:
    lines = (ROOT / f"src/text/tables/{name}.tsv").read_text(encoding="utf-8").splitlines()
    return {cells[0]: cells[1:] for cells in (line.split("\t") for line in lines)}


def bare(title: str) -> str:
    return re.sub(r" \(.*\)$", "", title)


def group_namesakes(titles: Iterable[str], separator: str) -> dict[str, list[str]]:
    """The titles with a qualifier after the pattern `separator`, by the name before it."""
    groups = defaultdict[str, list[str]](list)
    for title in titles:
        if len(parts := re.split(separator, title)) == 2 and re.fullmatch(r"[\w ,()]+", title):
            groups[parts[0]].append(title)
    return groups


def retyped(thing: Thing, chance: random.Random) -> str:
    plain = unicodedata.normalize("NFKD", thing.label).encode("ascii", "ignore").decode()
    return chance.choice(
        [thing.label, plain, plain.upper(), plain.lower(), re.sub(r"[-']|[.,](?!\d)", "", thing.label)]
    )


def typo(thing: Thing, chance: random.Random) -> str:
    """Never in a number or a short word, where it would make another name."""
    words = thing.label.split()
    places = [place for place, word in enumerate(words) if len(word) > 4 and word.isalpha()]
    for place in chance.sample(places, min(len(places), 1)):
        word, at = words[place], chance.randrange(1, len(words[place]) - 1)
        swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        words[place] = chance.choice([swapped, word[0] + mistyped(word[1:], chance), mistyped(word, chance)])
    return " ".join(words)


def slip(thing: Thing, chance: random.Random) -> str:
    """Anywhere in the name."""
    if len(name := thing.label) < 5:
        return name
    at = chance.randrange(len(name) - 1)
    return chance.choice([name[:at] + name[at + 1] + name[at] + name[at + 2 :], *[mistyped(name, chance)] * 2])


def other_name(thing: Thing, chance: random.Random) -> str:
    return chance.choice(thing.others or [thing.label])


def person_form(thing: Thing, chance: random.Random) -> str:
    *given, last = chance.choice([thing.label] * 2 + thing.others[:1]).split()
    if not given:
        return thing.label
    first, initials = " ".join(given), " ".join(f"{word[0]}." for word in given)
    forms = [f"{last}, {first}", f"{last.upper()} {first}", f"{initials} {last}", f"{last}, {initials}"]
    titled = f"{chance.choice(HONORIFICS)} {first} {last}{chance.choice(DEGREES)}"
    nickname = chance.choice(read_name_table("nicknames").get(given[0].lower(), [given[0]])).title()
    forms += [f"{last} {initials}", f"{given[0]} {last}", titled, titled, *[f"{nickname} {last}"] * 2]
    return chance.choice([*forms, *forms[:3]])


def contract(word: str, chance: random.Random) -> str:
    """Keeps its first and last letter, and a consonant or two between them."""
    inner = [at for at in range(1, len(word) - 1) if word[at] not in "aeiou"]
    return (
        word[0]
        + "".join(word[at] for at in sorted(chance.sample(inner, min(len(inner), chance.randint(1, 2)))))
        + word[-1]
    )


def company_form(thing: Thing, chance: random.Random) -> str:
    name, form = (
        re.sub(r",? (Inc|Ltd|Limited|Corporation|Company|AG|plc)\.?$", "", thing.label),
        chance.choice(LEGAL_FORMS),
    )
    words = name.split()
    initials = "".join(word[0] for word in words if word[0].isupper())
    ampersand = name.replace(" and ", " & ") if " and " in name else name.replace(" & ", " and ")
    shortened = " ".join(
        f"{word[: chance.randint(3, 5)]}." if at and len(word) > 8 else word for at, word in enumerate(words)
    )
    forms = [f"{name} {form}", f"{name}, {form}", name.upper(), ampersand, f"The {name}", shortened]
    contracted = " ".join(contract(word, chance) if at and len(word) > 6 else word for at, word in enumerate(words))
    forms += [contracted, contracted.upper(), f"{chance.choice(LONG_LEGAL_FORMS)} {name}"]
    return chance.choice([*forms, name.replace(" ", "", 1), *[initials if len(initials) > 2 else name] * 2])


def product_form(thing: Thing, chance: random.Random) -> str:
    brand, *rest = thing.label.split()
    split = re.sub(r"(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d)", chance.choice(" -"), thing.label)
    joined = re.sub(r"[ -](?=\d)", chance.choice(["", "-"]), thing.label, count=1)
    forms = [split, joined, " ".join(rest), " ".join([*rest, brand]), f"{' '.join(rest)} ({brand})"]
    unbranded = [form.removeprefix(f"{brand} ") for form in (split, joined)]
    return chance.choice([*forms, split, joined, *unbranded, f"{brand} {rest[-1]} {' '.join(rest[:-1])}"])


def change_sign(label: str, chance: random.Random) -> str:
    """Adds or removes a plus sign or a decimal point."""
    if (unsigned := re.sub(r"\+|(?<=\d)\.(?=\d)", "", label, count=1)) != label:
        return unsigned
    decimal = re.sub(r"(?<=\d)(?=[1-9]\b)", ".", label, count=1)
    return decimal if decimal != label and chance.random() < 0.5 else re.sub(r"(?<=\d)\b", "+", label, count=1)


def change_form(words: list[str], donors: list[str], chance: random.Random) -> str:
    """Adds a distinguishing word, lengthens a short first word, or turns `X of Y` round."""
    if "of" in words[1:-1] and len(words) == 3:
        return f"{words[2]} {words[0]}"
    if len(words) > 1 and len(words[0]) <= 6 and words[0].isalpha() and chance.random() < 0.5:
        ending = chance.choice([(chance.choice(donors).split() or ["ming"])[0][:4].lower(), "a", "le", "ine"])
        return " ".join([words[0] + ending, *words[1:]])
    return " ".join([*words, chance.choice(DISTINGUISHING_WORDS)])


def near_miss(label: str, donors: list[str], similar: Callable[[str], str], chance: random.Random) -> str:
    """The label with another number, sign, letter or word, which makes it the name of something else."""
    words, numbers = label.split(), list(re.finditer(r"\d+", label))
    if numbers and chance.random() < 0.2:
        return change_sign(label, chance)
    if numbers and chance.random() < 0.8:
        found = chance.choice(numbers)
        before, number, after = label[: found.start()], int(found[0]), label[found.end() :]
        if chance.random() < 0.3:
            letter = chance.choice("ACEFSTXZ")
            is_coded = before[-1:].isupper() and not before[-2:-1].isalpha()
            return f"{before[:-1]}{letter}{number}{after}" if is_coded else f"{before}{number}{letter}{after}"
        return f"{before}{chance.choice([number + 1, abs(number - 1), 2 * number, number + 10])}{after}"
    if words and chance.random() < 0.25:
        return change_form(words, donors, chance)
    # The given name comes first, or else after a comma.
    place = chance.choice([len(words) - 1 if ", " in label else 0, chance.randrange(len(words))])
    alike = [
        name.split()
        for name in chance.sample(donors, min(len(donors), 40))
        if name.strip() and script(name) == script(label)
    ]
    if len(words) < 2 or not alike or words[place].islower():
        return label
    other = similar(words[place]) if chance.random() < 0.3 else alike[0][min(place, len(alike[0]) - 1)]
    if not other.islower():
        is_initial = place == 0 and other[0] != words[0][0] and chance.random() < 0.15
        words[place] = f"{other[0]}." if is_initial else other
    return " ".join(words)


def script(name: str) -> str:
    return unicodedata.name(name[0], "")[:5]


def similar_words(labels: Iterable[str], chance: random.Random) -> Callable[[str], str]:
    """Gives for a word another that many names have, and that differs in a letter or two, or else the word itself."""
    counts, by_pattern = Counter(word for label in labels for word in label.split()), defaultdict[str, list[str]](list)

    def patterns(word: str) -> list[str]:
        return [word[:at] + "*" + word[at + gap :] for at in range(len(word)) for gap in (1, 2) if len(word) > gap + 1]

    for word in (word for word, count in counts.items() if count > 15 and word.isalpha() and word.isascii()):
        for pattern in patterns(word):
            by_pattern[pattern].append(word)

    def similar(word: str) -> str:
        others = [other for pattern in patterns(word) for other in by_pattern.get(pattern, [])]
        return chance.choice([other for other in others if other[:-1] != word and word[:-1] != other] or [word])

    return similar


def products(brands: list[str], chance: random.Random) -> Iterator[Thing]:
    """Made-up lines of goods, each in several models."""
    for brand in chance.sample(brands, 400):
        line, letter = (
            chance.choice([*chance.sample(brands, 2), "".join(chance.sample("ABDEKMPRSTWXZ", 3))]),
            chance.choice("ADGMSX"),
        )
        code, step = (
            chance.choice(["{} {}", "{}-{}", "{} " + letter + "{}", "{} {}" + letter]),
            chance.choice([1, 1, 10, 100]),
        )
        ends = chance.choice(
            [
                [""],
                ["", " Pro", " Max"],
                [" 64GB", " 128GB", " 256GB"],
                [" 500 ml", " 1 l"],
                ["", " II"],
                ["", "+"],
                [" 1.5 m", " 2.5 m", " 15 m"],
                [" 200 mg", " 200 mcg", " 200 ml"],
                [" (2019)", " (2021)"],
                ["", " Plus", " Mini"],
            ]
        )
        first = chance.randint(1, 12)
        for number, end in product(range(first, first + chance.randint(1, 3)), ends):
            yield Thing(f"{brand} {code.format(line, number * step)}{end}")


def table(
    things: list[Thing], size: int, changes: list[Change], similar: Callable[[str], str], chance: random.Random
) -> Table:
    """`things` are in an order that keeps similar names together."""
    run = chance.choice([1, 2, 4, 8, 30] if size > 60 else [1, 2, 4])
    starts = chance.sample(range(len(things)), min(len(things), size // run + 1))
    distinct = {thing.label.lower(): thing for start in starts for thing in things[start : start + run]}
    chosen = chance.sample(list(distinct.values()), len(distinct))
    labels = [thing.label for thing in chosen[: len(chosen) * 4 // 5]]
    places = {label.lower(): place for place, label in enumerate(labels)}
    donors = [name for thing in chance.sample(things, 300) + chosen for name in (thing.label, *thing.others[:2])]
    queries, is_foreign = [], person_form in changes
    for _ in range(min(QUERIES, 10 * size)):
        thing = chance.choice(chosen)
        if chance.random() < 0.36:
            own = chance.choice([thing.label] * 2 + thing.others[: 2 * is_foreign])
            if (other := near_miss(own, donors, similar, chance)) != own:
                thing = Thing(other)
        name = chance.choice(changes)(thing, chance).strip() or thing.label
        queries.append((name, places.get(name.lower(), places.get(thing.label.lower()))))
    return Table(labels, queries)


def pairs(bench: Bench, name: str) -> Iterator[tuple[str, str]]:
    path = bench.data / "world" / name
    with (bz2.open if name.endswith(".bz2") else gzip.open)(path, "rt", encoding="utf-8") as lines:
        for subject, _, target, *_ in (line.split(" ") for line in lines if line.startswith("<")):
            yield title_of(subject), title_of(target)


@cache
def read_classes(bench: Bench) -> dict[str, str]:
    types = chain(pairs(bench, "more_types_en.ttl.gz"), pairs(bench, "instance_types_en.ttl.bz2"))
    return {title: name.rsplit("/")[-1] for title, name in types}


@cache
def read_pools(bench: Bench) -> dict[str, list[Thing]]:
    things = {
        title: Thing(bare(title), [bare(names[code]) for code in SCRIPTS if names.get(code, title) != title])
        for title, names in sitelinks(bench.kit / "data/world/names.tsv.xz")
    }
    classes = read_classes(bench)
    people = [
        thing for title, thing in things.items() if classes.get(title) in PERSONS and 0 < thing.label.count(" ") < 3
    ]
    companies = [things.get(title, Thing(bare(title))) for title, name in classes.items() if name in COMPANIES]
    return {"things": list(things.values()), "people": people, "companies": companies}


def tables(bench: Bench) -> Iterator[Table]:
    chance, classes, (things, people, companies) = random.Random(0), read_classes(bench), read_pools(bench).values()
    with gzip.open(bench.kit / "data/own/cities.csv.gz", "rt", encoding="utf-8") as lines:
        places = [Thing(row["label"], row["aliases"].split("|")[:12]) for row in csv.DictReader(lines)]
    redirected = [Thing(target, [source]) for source, target in pairs(bench, "redirects_en.ttl.gz") if " " in target]
    brands = [thing.label for thing in companies if thing.label.isalpha() and thing.label.isascii()]
    foreign = [Thing(thing.others[0], [thing.label]) for thing in people if thing.others]
    kinds: list[tuple[list[Thing], list[Change]]] = [
        (people, [retyped, typo, other_name, person_form, person_form]),
        (people, [retyped, typo, other_name, person_form, person_form]),
        (foreign, [other_name, person_form, lambda thing, _: thing.label]),
        (companies, [retyped, typo, other_name, company_form, company_form]),
        (companies, [retyped, typo, company_form, company_form]),
        (places, [retyped, typo, other_name]),
        (things, [retyped, typo, other_name, other_name]),
        (redirected, [retyped, other_name, other_name]),
    ]
    similar = similar_words(classes, chance)
    for size in SIZES:
        for number, (some, changes) in enumerate(kinds):
            step = chance.choice([1, -1]) if number > 1 else -1
            yield table(sorted(some, key=lambda thing: thing.label[::step]), size, changes, similar, chance)
        for _ in range(2):
            yield table(list(products(brands, chance)), size, [retyped, product_form, product_form], similar, chance)


def invented(names: list[str], chance: random.Random) -> Iterator[str]:
    """Names that look like real ones: the start of one with the end of another, and some with a legal form."""
    names = [name for name in names if name.strip()]
    while True:
        first, second, third = (name.split() for name in chance.sample(names, 3))
        spliced = first[-1][: len(first[-1]) // 2 + 1] + second[-1][len(second[-1]) // 2 - 1 :].lower()
        forms = [spliced, f"{third[0]} {spliced}", f"{first[0]} {second[-1]}", f"{first[-1]} {second[-1]}"]
        name = chance.choice([*forms, f"{forms[3]} {chance.choice(LEGAL_FORMS)}", f"{' '.join(first)} {second[-1]}"])
        if len(name) > 6 or not name.isascii():
            yield name


def titles(bench: Bench, known: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Mentions with their titles: obscure ones, those of ordinary words, and those with signs, typed without them."""
    yield from ((title, title) for title in chance.sample([title for title in known if "(" not in title], 2500))
    named = [title for title, _ in sitelinks(bench.kit / "data/world/names.tsv.xz") if "(" not in title]
    ordinary = {word for word, _ in Counter(word for title in named for word in title.lower().split()).most_common(400)}
    yield from ((title, title) for title in chance.sample([t for t in named if ordinary >= {*t.lower().split()}], 500))
    signed = [title for title in named if len(title) < 16 and re.search(r"[A-Za-z][-.'&!][A-Za-z]", title)]
    yield from ((re.sub(r"[-.'&!]", "", title.lower()), title) for title in chance.sample(signed, 500))


@cache
def labels(bench: Bench) -> list[str]:
    with gzip.open(bench.data / "world/labels_en.ttl.gz", "rt", encoding="utf-8") as lines:
        return [title_of(line.split(" ", 1)[0]) for line in lines if line.startswith("<")]
