"""Trains the network's first half to answer questions from lines."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from rag_agent import defaults
from rag_agent.facts.catalogue import MELEE_DAMAGE
from rag_agent.facts.readers import reading
from rag_agent.facts.readers.reading import ABSENT, CHANCES, NUMBERS, LineTensors, Outputs, Reading
from rag_agent.facts.readers.tokens import ATTACKS_ROW, FIGURES, name_as_line
from rag_agent.facts.readers.trained import TrainedReader
from rag_agent.spoilers.splits import Split
from rag_agent.training.config import ReadingStage
from rag_agent.training.exercises import LINES, RANKED, Exercise, Exercises, states
from rag_agent.training.optimizer import Metrics, descend, means
from rag_agent.training.pages import Page, pages
from wiki_index.index import WikiIndex
from wiki_index.lines import Line
from wiki_index.models import Vectors

CHANCES_A_STEP, NUMBERS_A_STEP = 160, 64
_BLANK = name_as_line("")
SMOOTHING = 0.02  # no line is beyond doubt, and a page may be wrong


def learn_reading(
    network: Reading,
    indexes: Sequence[WikiIndex],
    stage: ReadingStage,
    seed: int,
    progress: Callable[[int, int], None],
) -> list[Metrics]:
    """With no index it learns the answers by name, for `memorizer`."""
    shelves: Sequence[WikiIndex | None] = indexes or [None]
    sources = [list(pages(index, Split.TRAINING, RANKED)) for index in shelves]
    exercises = Exercises(sources, seed, made_up=bool(indexes))
    vectors: dict[str, Vectors] = {}
    for index, source in zip(indexes, sources, strict=False):
        lines = list({line.masked: line for page in source for line in page.lines}.values())
        vectors |= zip((line.masked for line in lines), index.line_vectors(lines), strict=True)
    device = next(network.parameters()).device

    def embed(lines: Sequence[Line]) -> Vectors:
        if not indexes:
            return np.zeros((len(lines), network.vector_size), np.float32)
        if new := list(dict.fromkeys(it.masked for it in lines if it.masked not in vectors)):
            vectors.update(zip(new, indexes[0].embedder.documents(new), strict=True))
        return np.stack([vectors[it.masked] for it in lines])

    def answer(drawn: Sequence[Exercise], numbers: bool) -> Outputs:
        flat = [line for exercise in drawn for line in exercise.lines]
        sizes = torch.tensor([len(exercise.lines) for exercise in drawn])[:, None]
        places = torch.arange(LINES)
        # For a number the network ignores a row's vector, so a made-up row needs none.
        meant = [_BLANK if numbers and it.part == "table" else it for it in flat]
        sheet = LineTensors.of(flat, embed(meant)).rows(
            (sizes.cumsum(0) - sizes + places) % len(flat)
        )
        sheet = sheet._replace(parts=sheet.parts * (places < sizes))
        asked = torch.tensor([reading.LEARNED.index(it.question) for it in drawn], device=device)
        answers: Outputs = network(asked, LineTensors(*(it.to(device) for it in sheet)), numbers)
        return answers

    def lesson() -> tuple[Tensor, dict[str, Tensor]]:
        claims = exercises.draw(CHANCES, CHANCES_A_STEP)
        numbers = exercises.draw(NUMBERS, NUMBERS_A_STEP)
        said, read = answer(claims, False).yes, answer(numbers, True)
        truths = torch.tensor([float(it.truth or 0) for it in claims], device=device)
        loss = binary_cross_entropy_with_logits(said, truths.clamp(SMOOTHING, 1 - SMOOTHING))
        places = np.stack([_pointed(it, bool(indexes)) for it in numbers])
        right = torch.from_numpy(places).to(device)
        loss -= read.pointer.log_softmax(-1).masked_fill(~right, ABSENT).logsumexp(-1).mean()
        sizes = torch.tensor([it.truth or 0 for it in numbers], device=device).log1p()
        misses = smooth_l1_loss(read.guess, sizes, reduction="none")
        loss += (misses * right[:, reading.GUESSED]).mean()
        hits = right.gather(1, read.pointer.argmax(-1, keepdim=True))
        return loss, {
            "claims": ((said > 0) == truths).float().mean(),
            "numbers": hits.float().mean(),
        }

    return descend(network, lesson, stage.steps, stage.learning_rate, progress)


def _pointed(exercise: Exercise, reads: bool) -> np.ndarray:
    """The places at which the pointer would be right."""
    question, lines, truth = exercise
    right = np.zeros(reading.FIRST_FIGURE + LINES * FIGURES, bool)
    found = np.concatenate([states(line, question, truth) for line in lines])
    if question is MELEE_DAMAGE and truth is not None and not found.any():
        # The sum over a list of attacks is the next best, though it does not say who is armed.
        found[::FIGURES] = [line.masked.startswith(ATTACKS_ROW) for line in lines]
    if reads and found.any():
        right[reading.FIRST_FIGURE :][: len(found)] = found
    else:
        right[reading.UNSTATED if reads or truth is None else reading.GUESSED] = True
    return right


def comprehension(reader: TrainedReader, index: WikiIndex | None) -> Metrics:
    """On validation species and items, whether or not their pages state the facts.

    For claims it is the mean of the accuracies on yes and on no.
    """
    found = list(pages(index, Split.VALIDATION, defaults.PASSAGES))
    rates = means(_marks(reader, found))
    claims = [rates[side] for side in ("yes", "no") if side in rates]
    return {"claims": sum(claims) / max(len(claims), 1), "numbers": rates.get("numbers", 0.0)}


def _marks(reader: TrainedReader, found: Iterable[Page]) -> Iterable[Metrics]:
    for question, lines, truth in found:
        value = reader.answer(lines[0].text, question, lines).value
        if question in CHANCES and truth is not None:
            said_yes = (value or 0) > 0.5
            yield {"yes": said_yes} if truth > 0.5 else {"no": not said_yes}
        elif truth:
            yield {"numbers": value is not None and abs(value - truth) <= truth / 10}
