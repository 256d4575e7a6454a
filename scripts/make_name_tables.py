#!/usr/bin/env python3
"""Writes src/text/tables/ from the packages nicknames, pycountry, cleanco and fingerprints, which must be installed."""

import importlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

DIRECTORY = Path(__file__).resolve().parent.parent / "src/text/tables"
# Addresses in these countries abbreviate their states.
FEDERATIONS = ("US", "CA", "AU")
# A short legal form with a vowel may be a word or a surname. These seldom are, or else the package lacks them.
FURTHER_LEGAL_FORMS = (
    "ab ag bv co cv ev kg kk lp nv oy pt sa se sl ug aps asa doo gbr inc jsc lda mbh oao ohg ooo oyj pao pjsc pte pty "
    "pvt sas sdn sia spa sro tbk tov uab zao zoo"
)
# A shorter legal form of several words may be part of a name, as "national association" is.
MIN_LONG_FORM_LETTERS = 20
FURTHER_LONG_FORMS = ("joint stock company", "株式会社", "有限会社", "股份有限公司", "有限公司")


def to_key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return " ".join(re.findall(r"[a-z0-9]+", letters.replace("'", "")))


def write_table(name: str, table: Mapping[str, Iterable[str]]) -> None:
    lines = ("\t".join([key, *sorted(set(values))]) + "\n" for key, values in sorted(table.items()))
    (DIRECTORY / name).write_text("".join(lines), encoding="utf-8")


def main() -> None:
    nicknames, pycountry, terms = map(importlib.import_module, ("nicknames", "pycountry", "cleanco.termdata"))
    DIRECTORY.mkdir(exist_ok=True)
    write_table("nicknames.tsv", nicknames.NickNamer().nickname_lookup)
    regions = defaultdict[str, list[str]](list)
    for country in pycountry.countries:
        names = [getattr(country, field, "") for field in ("name", "common_name", "official_name")]
        keys = [to_key(form) for name in names if name for form in (name, name.split(",")[0])]
        regions[country.alpha_2.lower()] += keys
        regions[country.alpha_3.lower()] += keys
    # ISO 3166 reserves this code beside GB.
    regions["uk"] = regions["gb"]
    for state in (each for each in pycountry.subdivisions if each.country_code in FEDERATIONS):
        regions[state.code.split("-")[1].lower()].append(to_key(state.name))
    write_table("regions.tsv", regions)
    forms = {
        to_key(term).replace(" ", "") for some in terms.terms_by_country.values() for term in some if " " not in term
    }
    forms = {form for form in forms if len(form) > 3 or re.fullmatch(r"[^aeiou]{3}", form)} | {
        *FURTHER_LEGAL_FORMS.split()
    }
    (DIRECTORY / "legal_forms.txt").write_text("\n".join(sorted(forms)) + "\n")
    types = importlib.import_module("fingerprints.types.data").TYPES["types"]
    # The package also lists one company's name.
    written = {form for each in types if "missile" not in str(each) for form in each["forms"] if " " in form}
    written = {form for form in written if sum(map(str.isalpha, form)) >= MIN_LONG_FORM_LETTERS}
    lines = (f"{form}\n" for form in sorted({*written, *FURTHER_LONG_FORMS}))
    (DIRECTORY / "long_legal_forms.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
