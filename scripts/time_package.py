#!/usr/bin/env python3
"""Prints the seconds that one call of the installed Python package takes, from opening the home on."""

import sys
import time
from pathlib import Path

import xel

home, call, file, lang, form, top = sys.argv[1:]
text = Path(file).read_text(encoding="utf-8")
start = time.perf_counter()
options = {"top": int(top)} if call == "retrieve" else {}
getattr(xel.Engine(home), call)(text.split("\n") if form == "lines" else text, lang=lang, **options)
print(time.perf_counter() - start)
