"""Gold for linking in running text: news, inflected names, made-up names, and homes of a user's own terms."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from make_name_model import sitelinks

from . import cases
from .kit import ROOT, Bench
from .names import RESOURCE, title_of
from .tagged import Record

CLITICS = {"ar": ["ب", "و", "ل"], "he": ["ב", "ל", "מ", "ו"], "tr": ["'da", "'nin", "'ye", "'den"]}
MIN_FAMOUS_LANGUAGES = 65
LIST_COUNT = 80
GENERIC_WORDS = ("process", "method", "system", "effect")
TERM_HOME_SIZES = (40, 300, 2000, 9000)


def to_news_gold(article: Record) -> Record:
    """An article with the entities that it names somewhere."""
    named = sorted({name for groups in article["entities"] for group in groups for name in group})
    fields = {
        "uris": [RESOURCE + name for name in named],
        "optional": [RESOURCE + name for name in article["optional"]],
    }
    return {"context": article["text"], "keywords": [], "lang": article["lang"], **fields}


def to_sentence_gold(article: Record) -> Record:
    """An article whose mentions are its sentences, each with its entities. A link to the others' is not judged."""
    whole, mentions, start = to_news_gold(article), [], 0
    for line, groups in zip(article["text"].split("\n"), article["entities"], strict=True):
        uris = [RESOURCE + name for group in groups for name in group]
        mentions += [{"start": start, "end": start + len(line), "uris": uris}] if line.strip() else []
        start += len(line) + 1
    optional = whole["uris"] + whole["optional"]
    return {"text": article["text"], "lang": article["lang"], "mentions": mentions, "optional": optional}


def split_sentences(article: Record, chance: random.Random) -> Iterator[Record]:
    """Some sentences of `to_sentence_gold`'s article as texts of their own, some of them cut to a clause."""
    for mention in (each for each in article["mentions"] if each["uris"] and chance.random() < 0.3):
        text = article["text"][mention["start"] : mention["end"]]
        text = chance.choice([text, *(part for part in re.split(r"[,،，、:] ?", text) if len(part.encode()) > 25)])
        yield article | {"text": text, "mentions": [{"start": 0, "end": len(text), "uris": mention["uris"]}]}


def cut_fragments(record: Record, chance: random.Random) -> Iterator[Record]:
    """For each mention, a sentence of just that and a few words around it. A capital at its start makes no name."""
    text, mentions = record["text"], record["mentions"]
    spaces = [-1, *(found.start() for found in re.finditer(" ", text)), len(text)]
    for mention in mentions:
        start = chance.choice([space + 1 for space in spaces if space < mention["start"]][-3:])
        end = chance.choice([space for space in spaces if space >= mention["end"]][:3])
        inside = [each for each in mentions if each["start"] < end and start < each["end"]]
        if len(spaces) > 6 and all(start <= each["start"] and each["end"] <= end for each in inside):
            moved = [each | {"start": each["start"] - start, "end": each["end"] - start} for each in inside]
            ending = chance.choice(["", "."]) if text[end - 1].isalnum() else ""
            yield record | {"text": text[start].upper()[0] + text[start + 1 : end] + ending, "mentions": moved}


def list_short_texts(bench: Bench, classes: dict[str, str], common_words: set[str]) -> Iterator[Record]:
    """Lists with a well-known name or a common noun on each line."""
    chance, entries = random.Random(0), defaultdict[str, list[tuple[str, str | None]]](list)
    for title, names in sitelinks(bench.kit / "data/world/names.tsv.xz"):
        is_concept = title.lower() in common_words and title not in classes
        if len(names) >= MIN_FAMOUS_LANGUAGES and (is_concept or title in classes):
            for code, name in (*names.items(), ("en", title)):
                entries[code] += [(name, None if is_concept else title)] * ("(" not in name and not name.isdigit())
    for code in ("en", "en", "en", "de", "es", "fr", "ru", "ar", "zh", "ja", "ko", "fa"):
        for _ in range(LIST_COUNT):
            text, mentions = "", []
            for name, entity in chance.sample(entries[code], chance.choice([1, 1, 2, 4, 7])):
                place = {"start": len(text), "end": len(text) + len(name)}
                mentions += [place | {"uri": RESOURCE + entity.replace(" ", "_")}] if entity else []
                text += name + chance.choice(["\n", "\n", "\n", ", "])
            yield {"text": text.rstrip("\n, "), "lang": code, "mentions": mentions}


def without_common_nouns(record: Record, classes: dict[str, str]) -> Record:
    """In a text with capitals, a mention in lower case of an entity without a class is no name."""

    def is_common_noun(mention: Record) -> bool:
        return bool(mention["text"].islower() and mention["uri"] and title_of(mention["uri"]) not in classes)

    has_capitals = any(not mention["text"].islower() for mention in record["mentions"])
    mentions = [each | {"uri": None} if has_capitals and is_common_noun(each) else each for each in record["mentions"]]
    return record | {"mentions": mentions}


def list_famous_names(bench: Bench, classes: dict[str, str]) -> Iterator[Record]:
    """Names of the typed entities that nearly every Wikipedia has a page for, such as countries and capitals."""
    for title, names in sitelinks(bench.kit / "data/world/names.tsv.xz"):
        if len(names) >= MIN_FAMOUS_LANGUAGES and title in classes:
            for code in (code for code in (*CLITICS, "ru", "ko", "de", "es") if "(" not in names.get(code, "(")):
                yield {"keywords": [names[code]], "uris": [RESOURCE + title.replace(" ", "_")], "lang": code}


def inflect(records: Iterable[Record], chance: random.Random) -> Iterator[Record]:
    """Applies the rules of inflection backwards to each record's name."""
    rules = [line.split("\t") for line in (ROOT / "src/text/inflections.tsv").read_text("utf-8").splitlines()[1:]]
    examples = {"ru": "а", "ko": "가"}

    def inflect_word(word: str, code: str) -> str:
        script = cases.script(examples.get(code, "?"))
        fitting = [
            (word.removesuffix(lemma) + ending, 1 / float(cost))
            for group, ending, lemma, cost in rules
            if word.endswith(lemma) and (group == code or cases.script(ending) == script)
        ]
        return chance.choices(*zip(*fitting, strict=True))[0] if fitting else word

    for record in records:
        name, code = record["keywords"][0], record["lang"]
        if code in CLITICS:
            clitic = chance.choice(CLITICS[code])
            yield record | {"keywords": [name + clitic if code == "tr" else clitic + name]}
            continue
        # The words of a Russian name agree, and running text has the given name first.
        words = " ".join(name.split(", ")[::-1]).split() if code == "ru" and name.istitle() else [name]
        if (form := " ".join(inflect_word(word, code) for word in words)) != " ".join(words):
            yield record | {"keywords": [form]}


def with_invented_surnames(paragraphs: list[Record], chance: random.Random) -> Iterator[Record]:
    """Each paragraph with one name of two words changed, so that it has no entity."""

    def is_full_name(mention: Record) -> bool:
        return bool(re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]{3,}", mention["text"]))

    surnames = [each["text"].split()[1] for record in paragraphs for each in record["mentions"] if is_full_name(each)]
    for record in paragraphs:
        if own := [each for each in record["mentions"] if is_full_name(each)]:
            mention, (first, second) = chance.choice(own), chance.sample(surnames, 2)
            name = f"{mention['text'].split()[0]} {first[: len(first) // 2 + 1]}{second[len(second) // 2 :]}"
            text = record["text"][max(0, mention["start"] - 200) : mention["start"]]
            changed = {"start": len(text), "end": len(text) + len(name), "uri": None}
            yield {"text": text + name + record["text"][mention["end"] :][:200], "lang": "en", "mentions": [changed]}


def term_homes(bench: Bench, fillers: list[str]) -> Iterator[tuple[list[tuple[str, str, str]], list[Record]]]:
    """Tables of concepts with their synonyms, each with texts that use and abbreviate them."""
    chance, aliases = random.Random(0), defaultdict[str, list[str]](list)
    for source, target in cases.pairs(bench, "redirects_en.ttl.gz"):
        if re.fullmatch(r"[A-Z][a-z]+( [a-z]{3,})+", target) and source.lower() != target.lower():
            aliases[target].append(source)
    # Terms with the same last word stay together, as in a thesaurus.
    terms = sorted(aliases, key=lambda term: term[::-1])
    vocabulary = sorted({word for term in terms for word in term.lower().split()})
    words = {letter: list(same) for letter, same in groupby(vocabulary, key=lambda word: word[0])}
    for size in TERM_HOME_SIZES:
        starts = chance.sample(range(len(terms)), size // 10)
        own = list(dict.fromkeys(term for start in starts for term in terms[start : start + 10]))
        own += sorted({term.split()[-1].title() for term in own[::3]})
        # A word that ends very many terms, as "disease" does, names none of them.
        generic = chance.choice(GENERIC_WORDS)
        own += [f"{term} {generic}" for term in own[::6]]
        abbreviations = [abbreviate(term if n % 3 else chance.choice(own), chance) for n, term in enumerate(own)]
        rows = [
            (str(n), term.title() if size > 100 else term, "|".join([*aliases[term][:8], abbreviations[n]]))
            for n, term in enumerate(own)
        ]
        for number, term in enumerate(own[::4]):
            variant = f"{term}, {chance.choice(['Type 2', 'Primary', 'Other', 'Extended', chance.choice(own)])}"
            rows.append((f"v{number}", variant, f"{variant.upper()}|{abbreviate(term, chance)}"))
        records = []
        for _ in range(min(500, 3 * size)):
            parts: list[tuple[str, str, str | None]] = []
            for number in chance.sample(range(len(own)), 3):
                term = chance.choice([own[number]] * 3 + aliases[own[number]][:2]).lower()
                short, uri = chance.choice([abbreviations[number], abbreviate(term, chance)]), str(number)
                parts += [(f". {chance.choice(fillers)} ", chance.choice([term, term, f"{term.rstrip('s')}s"]), uri)]
                if chance.random() < 0.4:
                    parts += [(" (", short, uri), (f") {chance.choice(fillers)} ", short, uri)]
            # The text may define an entry's abbreviation as something that the home lacks.
            if chance.random() < 0.3:
                number = chance.randrange(len(own))
                short, letters = abbreviations[number], abbreviations[number].rstrip("12").lower()
                phrase = " ".join(chance.choice(words.get(letter) or [letter]) for letter in letters)
                parts += [(f". {chance.choice(fillers)} ", phrase, None), (" (", short, None)]
                parts += [(f") {chance.choice(fillers)} ", short, None)]
            # An abbreviation that the text does not define is seldom meant, unless it has the label's initials.
            number = chance.randrange(len(own))
            is_meant = chance.random() < (0.7 if number % 3 and abbreviations[number].isalpha() else 0.15)
            parts += [(f". {chance.choice(fillers)} ", abbreviations[number], str(number) if is_meant else None)]
            parts += [(f". {chance.choice(fillers)} ", generic, None)] * (chance.random() < 0.3)
            text, mentions = "", []
            for before, written, entity in parts:
                text += before + written
                mentions.append({"start": len(text) - len(written), "end": len(text), "uri": entity})
            records.append({"text": text, "lang": "en", "mentions": mentions})
            records.append({"keywords": [own[number].lower()], "uris": [str(number)]})
        yield [("id", "label", "aliases"), *rows, ("generic", generic.title(), "")], records


def abbreviate(term: str, chance: random.Random) -> str:
    initials = "".join(word[0] for word in term.split()) if " " in term else term[:3]
    return initials.upper() + chance.choice(["", "", "", "", "1", "2"])
