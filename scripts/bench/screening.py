"""Gold for screening: generated lists of persons with long names, several spellings, dates of birth and countries."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from . import cases
from .cases import Thing
from .records import Rows

SIZES = (60, 300, 1200, 3000, 3000)
QUERY_COUNT = 1200
# Romanizations of one name differ in such ways.
RESPELLINGS = (
    ("([aeiou])", r"\1\1"),
    (r"(?<=\w)([lmnrstd])(?=[aeiou])", r"\1\1"),
    (r"(\w)\1", r"\1"),
    *((rf"(?<=\w){first}", second) for first, second in ("ae", "ea", "ou", "uo", "ie", "iy", "yi", "kq", "vw", "sz")),
    ("u", "ou"),
    ("(?<=[kgtd])", "h"),
)


@dataclass
class Person:
    # Of each name, the given names and the surnames.
    names: list[tuple[list[str], list[str]]]
    born: date
    country: str


def respell(word: str, chance: random.Random) -> str:
    spellings = (re.sub(pattern, replacement, word, count=1) for pattern, replacement in RESPELLINGS)
    return chance.choice([spelling for spelling in spellings if spelling != word] or [word])


def write_query_name(person: Person, given_names: list[str], chance: random.Random) -> str:
    """One of the person's names, with a part more or less, or in another spelling."""
    given, surnames = chance.choice(person.names)
    words = [given[0], *(word for word in (*given[1:], *surnames[1:]) if chance.random() < 0.65)]
    words.insert(chance.choice([len(words), len(words), 0]), surnames[0])
    if chance.random() < 0.25:
        words.insert(1, chance.choice(given_names))
    if chance.random() < 0.1:
        words[0] = chance.choice([*given_names[:9], "General", "Sheikh", "Dr."])
    return " ".join(respell(word, chance) if chance.random() < 0.25 else word for word in words)


def create_list(size: int, people: list[Thing], chance: random.Random) -> tuple[Rows, Rows]:
    """A list of `size` persons, and customers of whom about half are on it."""
    parts = [thing.label.split() for thing in chance.sample(people, size + 50) if thing.label.isascii()]
    given_names, surnames = [words[0] for words in parts], [words[-1] for words in parts]
    regions = cases.read_name_table("regions")
    countries = chance.sample([names[0].title() for code, names in regions.items() if len(code) == 3], 40)

    def choose(values: list[str], count: int = 1) -> list[str]:
        return [values[int(len(values) * chance.random() ** 3)] for _ in range(count)]

    def create_person() -> Person:
        names = [(choose(given_names, chance.choice([1, 2, 2, 3])), choose(surnames, chance.choice([1, 1, 2])))]
        for _ in range(chance.choice([0, 0, 1, 2, 4])):
            given, own = names[0]
            names.append(
                chance.choice([(given[:1], [respell(own[0], chance)]), (choose(given_names), choose(surnames))])
            )
        return Person(names, date(1940, 1, 1) + timedelta(chance.randrange(20_000)), choose(countries)[0])

    listed, reference = [create_person() for _ in range(size)], [["id", "label", "aliases", "born", "country"]]
    for number, person in enumerate(listed):
        label, *aliases = (f"{' '.join(own).upper()}, {' '.join(given)}" for given, own in person.names)
        born = chance.choices(
            [str(person.born), str(person.born.year), f"{person.born}|{person.born.year + 1}", ""], [14, 3, 2, 1]
        )
        reference.append([str(number), label, "|".join(aliases), born[0], person.country * (chance.random() < 0.7)])
    queries = [["name", "born", "country", "gold"]]
    for _ in range(min(QUERY_COUNT, 5 * size)):
        number, stranger, draw = chance.randrange(size), create_person(), chance.random()
        person = listed[number] if draw < 0.55 else stranger
        # A stranger may share a name, a surname or a date of birth with someone on the list.
        if draw > 0.94:
            stranger.names = listed[number].names
        elif draw > 0.88:
            stranger.names = [(stranger.names[0][0], listed[number].names[0][1])]
        elif draw > 0.85:
            stranger.born = listed[number].born
        born_on = person.born + timedelta(chance.choices([0, 1, -1, 365], [40, 3, 3, 1])[0])
        country = chance.choices([person.country, chance.choice(countries), ""], [6, 1, 3])[0]
        name = write_query_name(person, given_names, chance)
        # Without a date, nothing tells a namesake from the listed person.
        has_date = person is stranger or chance.random() < 0.9
        queries.append([name, str(born_on) * has_date, country, str(number) * (person is not stranger)])
    return reference, queries


def list_tables(people: list[Thing]) -> Iterator[tuple[Rows, Rows]]:
    chance = random.Random(0)
    return (create_list(size, people, chance) for size in SIZES)
