"""The settings of the `lm` policy, and the prompts that a user may replace."""

import hashlib
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from rag_agent import defaults
from rag_agent.skills.catalogue import ALL_SKILLS
from rag_base.errors import UserError
from rag_base.settings import MAX_SETTINGS_BYTES, known
from rag_prompts.script import WORDING, Files, script, shipped


class Mode(StrEnum):
    JUDGE = "judge"
    CHOOSE = "choose"


class Prompting(BaseModel):
    """How the model is asked. A user's prompts are held as text, so that records include them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    mode: Mode = Mode.JUDGE
    served: bool = False
    guided: bool = True
    prompts: Files = ()
    think: int = 0  # tokens, before each choice
    look_ups: int = defaults.LOOK_UPS  # for each decision
    context: int = defaults.CONTEXT  # tokens of prompt

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:8]


def read_prompts(folder: Path) -> Files:
    """Read and check a user's prompt files, which replace the shipped ones of the same name."""
    if not folder.is_dir():
        raise UserError(f"No folder at {folder}. Make one with: nethack-rag prompts {folder}")
    found: dict[str, str] = {}
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix.lower() not in (".txt", ".toml"):
            continue
        name = known(f"prompt file in {folder}:", path.name, shipped())
        if name in found:
            raise UserError(f"{folder} has {name} under two spellings. Remove one of them.")
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise UserError(f"{path} is too large: the limit is {MAX_SETTINGS_BYTES:,} bytes.")
        try:
            found[name] = path.read_text(encoding="utf-8-sig")
        except UnicodeError as error:
            raise UserError(f"{path} is not in UTF-8. Save it as that.") from error
    if not found:
        raise UserError(f"{folder} holds no prompts. Fill it with: nethack-rag prompts {folder}")
    own = tuple(sorted(found.items()))
    try:
        verbs = script(own).verbs
    except ValueError as error:
        raise UserError(f"In {folder}/{error}") from error
    for verb in verbs.keys() - script().verbs.keys():
        known(f"verb in {folder / WORDING}:", verb, (it.verb for it in ALL_SKILLS))
    return own


def copy_prompts(folder: Path) -> list[str]:
    """Write the shipped files that the folder lacks, and give their names."""
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.name.lower() for path in folder.iterdir()}
    missing = [name for name in shipped() if name not in present]
    for name in missing:
        (folder / name).write_text(shipped()[name], encoding="utf-8")
    return missing
