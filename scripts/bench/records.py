"""Gold for linking whole records: generated tables with several columns, and the forms in which people write names."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from difflib import get_close_matches
from itertools import product
from urllib.parse import quote

from . import cases
from .cases import Thing
from .names import RESOURCE
from .tagged import Record

Rows = list[list[str]]
SIZES = (12, 40, 150, 600, 2500)
QUERIES = 500
FACT_TABLE_COUNT = 30
SUBJECTS = ("Physics", "Medicine", "Engineering", "Chemistry", "Law", "Computer Science", "Earth Sciences", "Economics")
# For each kind of column, the probabilities that a true match has a close value, and a different one.
NOISE = {"regno": (0.03, 0.01), "phone": (0.03, 0.08), "born": (0.1, 0.03), "country": (0, 0.04), "postcode": (0, 0.05)}
NOISE |= {"price": (0.6, 0.25), "address": (0.35, 0.08)}
SHARED_COLUMNS = {"address", "postcode", "country"}


def create_makers(words: list[str], chance: random.Random) -> dict[str, Callable[[], str]]:
    countries = [names[0].title() for code, names in cases.read_name_table("regions").items() if len(code) == 3]
    some = chance.sample(countries, chance.choice([4, 12, 60]))
    postcodes = [f"{chance.randrange(1000, 99999):05}" for _ in range(chance.choice([10, 200]))]
    return {
        "regno": lambda: f"{chance.randrange(10**8):08}",
        "phone": lambda: f"{chance.randrange(200, 999)}-{chance.randrange(200, 999)}-{chance.randrange(10_000):04}",
        "born": lambda: str(date(1940, 1, 1) + timedelta(chance.randrange(22_000))),
        "country": lambda: chance.choice(some),
        "postcode": lambda: chance.choice(postcodes),
        "price": lambda: f"{10 ** chance.uniform(0.7, 3.3):.2f}",
        "address": lambda: (
            f"{chance.randrange(1, 900)} {chance.choice(words)} {chance.choice(['Street', 'Road', 'Avenue'])}"
        ),
    }


def perturb(column: str, value: str, make: Callable[[], str], chance: random.Random) -> str:
    """The value as another source has it."""
    (close, different), draw = NOISE[column], chance.random()
    if draw < different:
        return make()
    if draw > different + close:
        return value[:4] if column == "born" and chance.random() < 0.15 else value
    if column == "price":
        return f"{float(value) * chance.uniform(0.82, 1.15):.2f}"
    if column == "born":
        return str(date.fromisoformat(value) + timedelta(chance.choice([-1, 1, 10])))
    if column == "address":
        return value.replace("Street", "St.").replace("Road", "Rd").replace("Avenue", "Ave.")
    return value[:-1] + str((int(value[-1]) + 1) % 10)


def create_table(
    things: list[Thing], columns: list[str], changes: list[cases.Change], words: list[str], chance: random.Random
) -> tuple[Rows, Rows]:
    """A reference table that has some namesakes and lacks some of `things`, and rows to link with it."""
    makers = create_makers(words, chance)
    outsiders, things = things[: len(things) // 5], things[len(things) // 5 :]
    things += chance.choices(things, k=len(things) // 5)
    rows = [(thing, [makers[column]() for column in columns]) for thing in chance.sample(things, len(things))]
    kept = len(rows) * 3 // 4
    reference = [
        [str(n), thing.label, *(cell * (chance.random() < 0.93) for cell in cells)]
        for n, (thing, cells) in enumerate(rows[:kept])
    ]
    queries = []
    for _ in range(min(QUERIES, 8 * len(rows))):
        thing, cells = rows[number := chance.randrange(len(rows))]
        name, gold = chance.choice(changes)(thing, chance).strip() or thing.label, str(number) * (number < kept)
        cells = [
            perturb(column, cell, makers[column], chance) * (chance.random() < 0.85)
            for column, cell in zip(columns, cells, strict=True)
        ]
        if (draw := chance.random()) < 0.1:
            # Something else with the same name, or nearly.
            near = cases.near_miss(thing.label, words, str, chance)
            name, gold, cells = chance.choice([near, name]), "", [makers[column]() for column in columns]
        elif draw > 0.85 and not SHARED_COLUMNS.isdisjoint(columns):
            # Something else in the same building.
            name, gold = chance.choice(outsiders).label, ""
            own = zip(columns, rows[number][1], strict=True)
            cells = [cell if column in SHARED_COLUMNS else makers[column]() for column, cell in own]
        elif draw < 0.16 and "regno" in columns and cells[columns.index("regno")]:
            name = chance.choice(["".join(word[0] for word in name.split()), chance.choice(things).label])
        queries.append([name, *cells, gold])
    return [["id", "label", *columns], *reference], [["name", *columns, "gold"], *queries]


def create_catalog(size: int, words: list[str], chance: random.Random) -> tuple[Rows, Rows]:
    """Products that two shops describe in their own words, with specifications and mostly with a model number."""
    brands, nouns, adjectives = (chance.sample(words, n) for n in (size // 25 + 2, size // 8 + 3, size // 2 + 20))
    colors, products = chance.sample(words, 5), list[tuple[str, list[str], str, list[str], float]]()

    def create_specification() -> str:
        number = chance.choice([chance.randrange(1, 64), f"{chance.uniform(1, 12):.1f}", 120 * chance.randint(2, 16)])
        return f"{number}{chance.choice(['', '', 'GB', 'p', ' in.', ' GHz', 'x', 'W', '-Port', 'mm'])}"

    while len(products) < size:
        brand, noun = chance.choice(brands), " ".join(chance.sample(nouns, 2))
        prefix = "".join(chance.sample("ABCDFGHKLMPRSTVWX", chance.randint(1, 5)))
        shared = [*chance.sample(adjectives, 9), *(create_specification() for _ in range(4))]
        number, price, is_colored = int(10 ** chance.uniform(1.3, 4.3)), 10 ** chance.uniform(1, 3), chance.random()
        for step in range(chance.choice([1, 1, 1, 2, 3])):
            # The members of a series differ in their color, or else in their number and size.
            suffix = colors[step][:2].upper() if is_colored < 0.3 else chance.choice(["", "", "B", "XL"])
            code = [prefix, str(number + 10 * step * (is_colored >= 0.3)), suffix]
            traits = [colors[step] if is_colored < 0.3 else create_specification(), *shared]
            products.append((brand, code, noun, traits, price * (1 + step / 3)))
    chance.shuffle(products)

    def describe(number: int, is_offer: bool) -> list[str]:
        brand, code, noun, traits, price = products[number]
        model = chance.choice(["{}{}{}", "{}-{}{}", "{} {}{}"] if is_offer else ["{}{}{}"]).format(*code)
        if chance.random() < 0.2:
            model = chance.choice([model.removesuffix(code[2][-1:]), f"{model}NA", f"{model}/US"])
        model *= chance.random() < (0.88 if is_offer else 0.97)
        title = " ".join([*traits[: chance.random() < 0.7], *chance.sample(traits[1:], chance.randint(0, 4)), noun])
        stock_number = f"{chance.randrange(10**4)}{chance.choice('ABC0')}{chance.randrange(1000):03}"
        ending = chance.choice(["", "", stock_number, " ".join(chance.sample(traits, 5))]) * is_offer
        name = chance.choice([f"{brand} {title} - {model}", f"{brand} {model} {title} - {ending}"][: 1 + is_offer])
        details = " ".join(chance.sample(traits, 2 if is_offer else 10) + chance.sample(adjectives, 4))
        text = chance.choice(["", details, f"{name} {details}"]) if is_offer else f"{name} {details}"
        return [name.strip(" -"), text, f"{price * chance.uniform(0.65, 1.2):.2f}" * (chance.random() < 0.5)]

    kept = int(size * chance.choice([0.75, 0.9, 0.95]))
    reference = [[str(number), *describe(number, False)] for number in range(kept)]
    offers = chance.choices(range(size), k=min(2 * QUERIES, 4 * size))
    queries = [[*describe(number, True), str(number) * (number < kept)] for number in offers]
    return [["id", "label", "description", "price"], *reference], [["name", "description", "price", "gold"], *queries]


def tables(pools: dict[str, list[Thing]]) -> Iterator[tuple[Rows, Rows]]:
    chance = random.Random(0)
    words = sorted(
        {word for thing in pools["companies"] for word in thing.label.split() if word.isalpha() and word.isascii()}
    )
    shapes: list[tuple[str, list[str], list[cases.Change]]] = [
        (
            "people",
            ["born", "country", "phone", "regno"],
            [cases.retyped, cases.typo, cases.other_name, cases.person_form],
        ),
        (
            "companies",
            ["regno", "postcode", "address", "phone", "country"],
            [cases.retyped, cases.typo, cases.company_form],
        ),
        ("companies", ["address", "phone", "price", "country"], [cases.retyped, cases.other_name, cases.company_form]),
    ]
    for size in SIZES:
        yield create_table(
            chance.sample(pools["companies"], size), ["address", "phone", "country"], shapes[1][2], words, chance
        )
        for pool, columns, changes in shapes * 2:
            own = chance.sample(columns, chance.choice([1, 1, 2, 3, 4]))
            yield create_table(chance.sample(pools[pool], size), own, changes, words, chance)
        yield create_catalog(size, words, chance)
    yield from (create_catalog(size, words, chance) for size in (400, 1200))


def written_forms(classes: dict[str, str], titles: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Names as people write them, each with its title: affiliations, species, places with codes, people and URLs."""

    def sample(count: int, *names: str) -> list[str]:
        members = [title for title, name in classes.items() if name in names and "(" not in title]
        return chance.sample(members, min(count, len(members)))

    places, regions = sample(300, "City", "Town"), cases.read_name_table("regions")
    surnames, countries = [title.split()[-1] for title in sample(200, "Scientist")], sample(60, "Country")
    for title in sample(500, "University"):
        unit = f"{chance.choice(['Department', 'School', 'Faculty', 'Institute'])} of {chance.choice(SUBJECTS)}"
        place = f"{chance.choice(places).split(',')[0]}{chance.choice(['', f' {chance.randrange(10**5)}'])}"
        yield (
            ", ".join([unit, title, place, chance.choice(countries)][chance.random() < 0.2 : chance.randint(2, 4)]),
            title,
        )
    binomials = [title for title in titles if re.fullmatch(r"[A-Z][a-z]+(us|a|um|is) [a-z]+(us|a|um|is|ii)", title)]
    for title in chance.sample(binomials, 400):
        author = chance.choice(["{}, {}", "({}, {})", "(L.) {}.", "L."]).format(
            chance.choice(surnames), chance.randrange(1758, 2000)
        )
        yield f"{title} {author}", title
    codes = {name: code.upper() for code, names in regions.items() if len(code) == 2 for name in names}
    located = [title for title in titles if title.rpartition(", ")[2].lower() in codes and title.count(",") == 1]
    for title in chance.sample(located, 400):
        yield f"{title.split(', ')[0]}{chance.choice([', ', ', ', ' '])}{codes[title.split(', ')[1].lower()]}", title
    letters = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ"}
    for title in [title for title in titles if title.rpartition(" ")[2] in letters][:200]:
        yield f"{title.rpartition(' ')[0]}{chance.choice(' -')}{letters[title.rpartition(' ')[2]]}", title
    for title in sample(500, *cases.PERSONS):
        yield f"{chance.choice(cases.HONORIFICS)} {title}{chance.choice(cases.DEGREES)}".strip(), title
    for title in chance.sample(titles, 200) + chance.sample([title for title in titles if "(" in title], 200):
        yield f"https://en.wikipedia.org/wiki/{quote(title.replace(' ', '_'))}", title


def mixed_columns(classes: dict[str, str], popular: list[Record], chance: random.Random) -> Iterator[Rows]:
    """Lists in which most names are of one class, and the others are well-known names of any."""
    names = ("City", "Film", "Company", "Country", "Scientist", "Band", "River", "Book")
    for name, has_notes in product(names, (False, False, True, True)):
        members = [title for title, own in classes.items() if own == name and "(" not in title and "," not in title]
        rows = [[title, RESOURCE + title.replace(" ", "_")] for title in chance.sample(members, min(len(members), 40))]
        rows += [
            [each["keywords"][0], each["uris"][0].strip("<>")] for each in chance.sample(popular, chance.randint(4, 24))
        ]
        # Another cell may have nothing to do with the entity.
        rows = [[text, chance.choice(popular)["keywords"][0] * has_notes, gold] for text, gold in rows]
        yield [["name", "note", "gold"], *chance.sample(rows, len(rows))]


def fact_tables(facts: Iterable[tuple[str, str, str]], chance: random.Random) -> Iterator[Rows]:
    """Two columns of one relation, without qualifiers. Half of the rows have a partner that the home does not link."""
    relations = defaultdict[str, list[tuple[str, str]]](list)
    for subject, relation, value in facts:
        relations[relation].append((subject, value))
    for pairs in sorted(relations.values(), key=len)[-FACT_TABLE_COUNT:]:
        for side in (0, 1):
            rows = [["name", "other", "gold"]]
            for pair in {pair[side]: pair for pair in chance.sample(pairs, min(len(pairs), 70))}.values():
                partner = chance.choice([pair, chance.choice(pairs)])[1 - side]
                name = cases.bare(pair[side]).split(", ")[0]
                name = cases.slip(Thing(name, []), chance) if chance.random() < 0.2 else name
                rows.append([name or pair[side], cases.bare(partner), RESOURCE + pair[side].replace(" ", "_")])
            yield rows


def look_alike_names(classes: dict[str, str], chance: random.Random) -> Iterator[tuple[Rows, list[Record]]]:
    """Small lists of people, and names with another common given name that looks alike, as Joan does beside John."""
    people = [title for title, name in classes.items() if name in cases.PERSONS and re.fullmatch(r"\w+ \w+", title)]
    counts = Counter(title.split()[0] for title in people)
    common = sorted(name for name in counts if counts[name] >= 8)

    def to_pattern(name: str) -> str:
        return re.sub(r"[^aeiouy0]", "1", re.sub(r"[aeiouy]", "0", name.lower())) + name[-1]

    others = {
        name: [other for other in get_close_matches(name, common, 5, 0.74) if to_pattern(other) != to_pattern(name)]
        for name in common
    }
    people = [title for title in people if others.get(title.split()[0])]
    for size in (8, 30, 200) * 3:
        labels, records = chance.sample(people, size), []
        for number in chance.choices(range(size), k=200):
            given, surname = labels[number].split()
            is_same = chance.random() < 0.4
            name = (
                cases.slip(Thing(labels[number], []), chance)
                if is_same
                else f"{chance.choice(others[given])} {surname}"
            )
            records.append({"keywords": [name or labels[number]], "uris": [str(number)] * is_same})
        yield [["id", "label"], *([str(number), label] for number, label in enumerate(labels))], records


def list_place_tables(
    titles: list[str], language_counts: dict[str, int], countries: dict[str, str], chance: random.Random
) -> Iterator[Rows]:
    """Places with namesakes, whose region stands in another column: by its name, in an address, or as a code."""
    codes = {names[0]: code.upper() for code, names in cases.read_name_table("regions").items() if len(code) == 2}
    by_region = {title.split(", ")[-1]: country for title, country in countries.items() if ", " in title}
    groups = [same for same in cases.group_namesakes(titles, ", ").values() if len(same) > 1]
    groups = [same for same in groups if any(language_counts.get(title, 0) > 10 for title in same)]
    for header in ("region", "state", "area", "location", "where") * 3:
        rows, has_country = [["name", header, "country", "gold"]], chance.random() < 0.6
        form = chance.choice(["{region}", "{region}", "{other} County, {region}", "{code}"])
        for same in chance.sample(groups, 120):
            # A cell may name a region that is in no title. Then the best-known namesake is the likeliest.
            is_telling = chance.random() < 0.6
            weights = [(1 + language_counts.get(title, 0)) ** (1 if is_telling else 3) for title in same]
            name, region = (title := chance.choices(same, weights)[0]).split(", ")
            other, code = chance.choice(groups)[0].split(", ")[0], codes.get(region.lower(), region)
            cell = form.format(region=region, other=other, code=code) if is_telling else other
            if is_telling or name not in language_counts:
                rows.append([name, cell, by_region.get(region, "") * has_country, RESOURCE + title.replace(" ", "_")])
        yield rows


def list_code_tables(titles: list[str], classes: dict[str, str], chance: random.Random) -> Iterator[Rows]:
    """Columns of the ISO codes of countries, and of those of states."""
    by_name = {title.lower(): title for title in titles if title in classes}
    named = [(code, by_name.get(name)) for code, names in cases.read_name_table("regions").items() for name in names]
    for length, kind in ((2, "Country"), (3, "Country"), (2, "AdministrativeRegion")) * 2:
        own = {code: title for code, title in named if title and len(code) == length and classes[title] == kind}
        rows = [[code.upper(), RESOURCE + title.replace(" ", "_")] for code, title in own.items()]
        yield [["name", "gold"], *chance.sample(rows, min(len(rows), 50))]


def list_alias_tables(things: list[Thing], chance: random.Random) -> Iterator[tuple[Rows, Rows]]:
    """Lists with some aliases of each entry. A query is another alias, or names something that the list lacks."""
    words = sorted({word for thing in things for word in thing.label.split() if word.isalpha()})
    for size in (100, 400, 1500, 3000, 3000, 3000, 3000, 3000):
        reference, queries = [["id", "label", "aliases"]], [["name", "gold"]]
        write: Callable[[str], str] = str.upper if chance.choice([True, False]) else str
        for number, thing in enumerate(chance.sample(things, min(len(things), size))):
            by_key = {re.sub(r"\W", "", name.lower()): name for name in (*thing.others, thing.label)}
            query, *listed = chance.sample(sorted(by_key.values()), len(by_key))
            is_listed = bool(listed) and chance.random() < 0.68
            if chance.random() < 0.3:
                query = f"{query} {chance.choice(cases.LEGAL_FORMS)}"
            if is_listed:
                reference.append([str(number), write(listed[0]), write("|".join(listed[1 : chance.randint(1, 7)]))])
            if listed or chance.random() < 0.2:
                queries.append([write(query), str(number) * is_listed])
            if is_listed and chance.random() < 0.1 and (near := cases.near_miss(listed[0], words, str, chance)):
                queries += [[write(near), ""]] * (near != listed[0])
        yield reference, queries


def list_exact_alias_tables(things: list[Thing], chance: random.Random) -> Iterator[tuple[Rows, list[Record]]]:
    """Lists with a few aliases of each entry. A query is a name that the list has, or that of something else."""
    for size in (3, 5, 8, 12, 20, 40, 100, 400, 2000) * 3:
        sampled = list({thing.label: thing for thing in chance.sample(things, size + size // 3)}.values())
        names = [[thing.label, *thing.others[: chance.randint(1, 3)]] for thing in sampled]
        counts = Counter(name.lower() for own in names for name in set(own))
        reference = [[str(number), own[0], "|".join(own[1:])] for number, own in enumerate(names[:size])]
        queries = [(chance.choice(names[number]), number) for number in chance.choices(range(len(names)), k=300)]
        records = [
            {"keywords": [name], "uris": [str(number)] * (number < size)}
            for name, number in queries
            if counts[name.lower()] == 1 and name.strip()
        ]
        yield [["id", "label", "aliases"], *reference], records
