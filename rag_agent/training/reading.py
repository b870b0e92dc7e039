"""Train the reading network to answer questions from lines, and measure its accuracy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from rag_agent import defaults
from rag_agent.facts.catalogue import MELEE_DAMAGE
from rag_agent.facts.readers import reading
from rag_agent.facts.readers.layers import MASKED
from rag_agent.facts.readers.reading import CHANCES, NUMBERS, LineTensors, Outputs, ReadingNetwork
from rag_agent.facts.readers.tokens import ATTACKS_ROW, FIGURES, name_as_line
from rag_agent.facts.readers.trained import TrainedReader
from rag_agent.spoilers.splits import Split
from rag_agent.training.config import ReadingStage
from rag_agent.training.optimizer import Loss, Metrics, Progress, fit, means
from rag_agent.training.reading_examples import (
    LINES,
    RETRIEVED,
    Example,
    ExampleSampler,
    real_examples,
    states,
)
from wiki_index.index import WikiIndex
from wiki_index.lines import Line
from wiki_index.models import Vectors

CHANCES_A_STEP, NUMBERS_A_STEP = 160, 64  # examples in a batch
_BLANK = name_as_line("")
SMOOTHING = 0.02  # of the labels: no line is beyond doubt, and a page may be wrong


def train_reading(
    network: ReadingNetwork,
    indexes: Sequence[WikiIndex],
    stage: ReadingStage,
    seed: int,
    progress: Progress,
) -> list[Metrics]:
    """Train, and give the learning curve. With no index it learns by name, for `memorizer`."""
    origins: Sequence[WikiIndex | None] = indexes or [None]
    sources = [list(real_examples(index, Split.TRAINING, RETRIEVED)) for index in origins]
    sampler = ExampleSampler(sources, seed, augment=bool(indexes))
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

    def answer(drawn: Sequence[Example], numbers: bool) -> Outputs:
        flat = [line for example in drawn for line in example.lines]
        sizes = torch.tensor([len(example.lines) for example in drawn])[:, None]
        places = torch.arange(LINES)
        # For a number the network ignores a row's vector, so a made-up row needs none.
        meant = [_BLANK if numbers and it.part == "table" else it for it in flat]
        batch = LineTensors.of(flat, embed(meant)).rows(
            (sizes.cumsum(0) - sizes + places) % len(flat)
        )
        batch = batch._replace(parts=batch.parts * (places < sizes))
        asked = torch.tensor([reading.LEARNED.index(it.question) for it in drawn], device=device)
        answers: Outputs = network(asked, LineTensors(*(it.to(device) for it in batch)), numbers)
        return answers

    def next_loss() -> Loss:
        claims = sampler.draw(CHANCES, CHANCES_A_STEP)
        numbers = sampler.draw(NUMBERS, NUMBERS_A_STEP)
        said, read = answer(claims, False).yes, answer(numbers, True)
        truths = torch.tensor([float(it.truth or 0) for it in claims], device=device)
        loss = binary_cross_entropy_with_logits(said, truths.clamp(SMOOTHING, 1 - SMOOTHING))
        places = np.stack([_pointer_targets(it, bool(indexes)) for it in numbers])
        right = torch.from_numpy(places).to(device)
        loss -= read.pointer.log_softmax(-1).masked_fill(~right, MASKED).logsumexp(-1).mean()
        sizes = torch.tensor([it.truth or 0 for it in numbers], device=device).log1p()
        misses = smooth_l1_loss(read.guess, sizes, reduction="none")
        loss += (misses * right[:, reading.GUESSED]).mean()
        hits = right.gather(1, read.pointer.argmax(-1, keepdim=True))
        return loss, {
            "claims": ((said > 0) == truths).float().mean(),
            "numbers": hits.float().mean(),
        }

    return fit(network, next_loss, stage.steps, stage.learning_rate, progress)


def _pointer_targets(example: Example, reads: bool) -> np.ndarray:
    """Mark the places at which the pointer would be right."""
    question, lines, truth = example
    right = np.zeros(reading.FIRST_FIGURE + LINES * FIGURES, bool)
    found = np.concatenate([states(line, truth) for line in lines])
    if question is MELEE_DAMAGE and truth is not None and not found.any():
        # The sum over a list of attacks is the next best, though it does not say who is armed.
        found[::FIGURES] = [line.masked.startswith(ATTACKS_ROW) for line in lines]
    if reads and found.any():
        right[reading.FIRST_FIGURE :][: len(found)] = found
    else:
        right[reading.UNSTATED if reads or truth is None else reading.GUESSED] = True
    return right


def reading_accuracy(reader: TrainedReader, index: WikiIndex | None) -> Metrics:
    """Measure a reader on validation things, whether or not their pages state the facts.

    `claims` is the balanced accuracy on yes or no, and `numbers` the share within a tenth.
    """
    marks: list[Metrics] = []
    for question, lines, truth in real_examples(index, Split.VALIDATION, defaults.PASSAGES):
        value = reader.answer(lines[0].text, question, tuple(lines)).value
        if question in CHANCES and truth is not None:
            said_yes = (value or 0) > 0.5
            marks.append({"yes": said_yes} if truth > 0.5 else {"no": not said_yes})
        elif truth:
            marks.append({"numbers": value is not None and abs(value - truth) <= truth / 10})
    rates = means(marks)
    claims = [rates[side] for side in ("yes", "no") if side in rates]
    return {"claims": sum(claims) / max(len(claims), 1), "numbers": rates.get("numbers", 0.0)}
