"""Names a study's arms: one for each combination of policy, knowledge and retrieval settings."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, ValidationInfo

from rag_agent import defaults
from rag_agent.runner.plan.names import known_arm, known_method, known_policy
from rag_agent.runner.resources.policies import MEMORIZER, RULES, TRAINED
from rag_base.errors import UserError
from rag_base.paths import expanded, without_folders
from rag_base.settings import Existing, Settings, placed
from wiki_index.models import model_name

T = TypeVar("T")
Named = TypeVar("Named", str, Path)
Keywords = dict[str, Any]  # for `plan_games`
# With nothing to read these would play as `scripted` does, so as references they get passages.
READING_REFERENCES = RULES, "parser"

# A setting that takes one value or a list. Repeats are dropped.
Listed = Annotated[
    tuple[T, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: tuple(dict.fromkeys(values))),
]
Factor = Annotated[Listed[T], Field(min_length=1)]
Passages = Annotated[StrictInt, Field(ge=1, le=defaults.MAX_PASSAGES)]


def checked(check: Callable[[str], str]) -> AfterValidator:
    """Make a validator of a function that corrects a name's spelling or raises `UserError`."""
    return AfterValidator(placed()(lambda typed: check(typed)))


def _folder(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", expanded(str(path).strip())).resolve()


class Factors(Settings):
    """The settings of a study that tell its arms apart."""

    policy: Factor[Annotated[str, checked(known_policy)]] = (defaults.POLICY,)
    model: Factor[Annotated[str, checked(str.strip)]] = ()  # empty for the default
    checkpoint: Listed[Existing] = ()  # empty for the one that is shipped
    arms: Factor[Annotated[str, checked(known_arm)]] = ("on", "off")
    index: Listed[Annotated[Path, AfterValidator(_folder)]] = ()  # empty for the usual one
    passages: Factor[Passages] = (defaults.PASSAGES,)
    method: Factor[Annotated[str, checked(known_method)]] = defaults.METHODS[:1]
    embedder: Listed[Annotated[str, checked(model_name)]] = ()  # empty for the index's own
    # Other policies to compare with. Each plays one arm, which bears its name.
    references: Listed[Annotated[str, checked(known_policy)]] = ("scripted", "oracle")

    @property
    def all_policies(self) -> set[str]:
        return {*self.policy, *self.references}

    @property
    def indexes(self) -> dict[str, Path]:
        """The indexes, by the names that they have in arms. A lone one needs no name."""
        names, here = _short_names(self.index), Path.cwd()
        return {
            name if self.index[1:] else "": it.relative_to(here) if it.is_relative_to(here) else it
            for it, name in names.items()
        }

    def plan_arms(self) -> Iterator[tuple[str, str, Keywords]]:
        """Yield each arm's name, baseline and settings. A name holds only what the study varies."""
        players = self._players()
        prefixes = [f"{name}/" if len(players) > 1 else "" for name in players]
        for prefix, player in zip(prefixes, players.values(), strict=True):
            for arm in self.arms:
                for suffix, retrieval in self._retrievals(arm):
                    settings = player | retrieval | {"knowledge": arm}
                    yield prefix + arm + suffix, prefix + "off", settings
        for policy in (it for it in self.references if it not in self.policy):
            model, checkpoint = (next(iter(it), None) for it in (self.model, self._weights(policy)))
            settings = {"policy": policy, "model": model, "checkpoint": checkpoint}
            reading = {"knowledge": "on"} | next(self._retrievals("on"))[1]
            settings |= reading if policy in READING_REFERENCES else {"knowledge": "off"}
            yield policy, prefixes[0] + "off", settings

    def _players(self) -> dict[str, Keywords]:
        """Name each combination of a policy with one of its models or checkpoints."""
        if self.checkpoint and self.all_policies.isdisjoint(TRAINED):
            raise UserError(f"`checkpoint` applies only to {', '.join(TRAINED)}. Set `policy`.")
        players: dict[str, Keywords] = {}
        for policy in self.policy:
            own: dict[str, Keywords] = {}
            if policy == "lm":
                own = {name: {"model": model} for model, name in _short_names(self.model).items()}
            elif paths := self._weights(policy):
                own = {name: {"checkpoint": path} for path, name in _short_names(paths).items()}
            for name, settings in (own or {policy: {}}).items():
                name = name if len(own) > 1 else policy
                name = f"{policy} {name}" if name in players else name
                players[name] = {"policy": policy} | settings
        return players

    def _weights(self, policy: str) -> tuple[Path, ...]:
        """Return a policy's checkpoints. Beside `memorizer`, each gets those of its own kind."""
        if policy not in TRAINED or not self.checkpoint:
            return ()
        if len({it == MEMORIZER for it in self.all_policies if it in TRAINED}) == 1:
            return self.checkpoint
        from rag_agent.policies.checkpoint import load

        reads = policy != MEMORIZER
        return tuple(it for it in self.checkpoint if load(it).label.shape.reads == reads)

    def _retrievals(self, arm: str) -> Iterator[tuple[str, Keywords]]:
        """Yield each way to retrieve, with the words that it adds to an arm's name."""
        if arm == "off":
            yield "", {}
            return
        indexes = () if arm == "perfect" else self.indexes  # which reads the field guide
        for index, passages, method in product(indexes or [""], self.passages, self.method):
            embedders = self.embedder if method in defaults.EMBEDDING_METHODS else ()
            for embedder in embedders or [None]:
                words = f" {index}" if index else ""
                words += f" k={passages}" if self.passages[1:] else ""
                words += f" {method}" if self.method[1:] else ""
                words += (
                    f" {_short_names(embedders)[embedder]}" if embedder and embedders[1:] else ""
                )
                how = {"passages": passages, "method": method, "embedder": embedder}
                yield words, how | {"index_name": index}


def _short_names(models: tuple[Named, ...]) -> dict[Named, str]:
    """Name each model or index by the last part of its path that tells them apart."""
    for part in (-1, -2):
        names = {
            it: "".join(Path(it).parts[part:][:1]).removesuffix(".safetensors") for it in models
        }
        if len(set(names.values())) == len(models):
            return names
    return {it: without_folders(str(it)) for it in models}
