#!/usr/bin/env python3
"""Rewrites tests/encoders/: tiny random models of each family, and what sentence-transformers makes of
some texts with them and with the default encoder. Needs `pip install sentence-transformers`.
"""

import json
import shutil
import tempfile
from pathlib import Path

import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import Tokenizer, pre_tokenizers, processors
from tokenizers.models import WordLevel

OUT = Path(__file__).resolve().parent.parent / "tests/encoders"
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_TEXTS = ["Sieben Wunder der Antiken Welt", "Джон Клиз", "東京タワー", "", "l'eau  🌊", "very " * 200]
TINY_WORDS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "dog", "cat", "red", "bird", "hund", "katze"]
TINY_TEXTS = ["dog", "red cat ? bird", "", "hund " * 40]
WIDTH = 16
# The family, how it pools, and whether a dense layer follows.
FAMILIES = [("bert", "mean", False), ("xlm-roberta", "cls", False), ("distilbert", "mean", True)]


def tiny_tokenizer() -> transformers.PreTrainedTokenizerFast:
    tokenizer = Tokenizer(WordLevel({word: number for number, word in enumerate(TINY_WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", None, [("[CLS]", 0), ("[SEP]", 2)])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]")


def tiny_model(family: str, pooling: str, has_dense: bool, folder: str) -> SentenceTransformer:
    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 24}
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 20}
    config = transformers.AutoConfig.for_model(family, vocab_size=len(TINY_WORDS), pad_token_id=1, **sizes, **inner)
    model = transformers.AutoModel.from_config(config)
    for name, parameter in model.named_parameters():
        torch.nn.init.normal_(parameter, std=1.0 if "word_embeddings" in name else 0.3)
    model.save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    stages = [modules.Transformer(folder, max_seq_length=16), modules.Pooling(WIDTH, pooling_mode=pooling)]
    return SentenceTransformer(modules=stages + [modules.Dense(WIDTH, 8)] * has_dense)


def write_reference(path: Path, model: SentenceTransformer, texts: list[str]) -> None:
    vectors = model.encode(texts, normalize_embeddings=True).tolist()
    rows = [json.dumps([text, [round(x, 5) for x in row]]) for text, row in zip(texts, vectors, strict=True)]
    path.write_text("[\n" + ",\n".join(rows) + "\n]\n", encoding="utf-8")


def main() -> None:
    torch.manual_seed(0)
    shutil.rmtree(OUT, ignore_errors=True)
    for family, pooling, has_dense in FAMILIES:
        with tempfile.TemporaryDirectory() as folder:
            tiny_model(family, pooling, has_dense, folder).save(str(OUT / family), create_model_card=False)
        write_reference(OUT / f"{family}.json", SentenceTransformer(str(OUT / family)), TINY_TEXTS)
    write_reference(OUT / "default.json", SentenceTransformer(DEFAULT_MODEL), DEFAULT_TEXTS)


if __name__ == "__main__":
    main()
