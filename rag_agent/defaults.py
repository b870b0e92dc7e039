"""Defaults and limits of play. This module imports nothing, so that `--help` can show them."""

POLICY = "rules"  # until `reader` is shown to play nine tenths as well: see docs/results.md
MODEL = "google/flan-t5-base"
GPU_MODEL = "Qwen/Qwen3-4B-Instruct-2507"  # for choosing; docs/language-models.md says why
READING_MODEL = "cross-encoder/nli-deberta-v3-xsmall"  # docs/benchmarks.md says why
CHARACTER = "val-dwa-law-fem"
MAX_STEPS = 1_000_000  # a won game takes some 50,000 turns, at up to several keys each
BALROG, BALROG_GAMES, BALROG_STEPS = "balrog", 5, 100_000
PASSAGES = 3  # lines for each question; small models lose the fact in more
METHODS = ("hybrid", "dense", "keywords", "rerank", "first")  # of ranking them
EMBEDDING_METHODS = METHODS[:2]
ATTENTION_HEADS = 4  # in each layer of the trained networks

# For a language model that chooses.
LOOK_UPS = 2  # in one decision
CONTEXT = 4096  # tokens of prompt
# For a model server.
IN_FLIGHT = 8  # games
TIMEOUT = 120.0  # seconds
RETRIES = 5

MAX_PASSAGES = 100
MAX_SEED = 2**62
MAX_GAMES = 100_000  # in one run
MAX_WORKERS = 256
MAX_TASK_CHARACTERS = 1000
MAX_THINK, MAX_LOOK_UPS = 32_768, 10
MIN_CONTEXT, MAX_CONTEXT = 256, 1_000_000
MAX_TIMEOUT, MAX_RETRIES = 3600, 20
