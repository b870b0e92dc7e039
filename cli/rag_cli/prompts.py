"""`nethack-rag prompts`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from rag_cli.terminal import say


def prompts(folder: Annotated[Path, Argument(help="The folder to copy them into.")]) -> None:
    """Copy the language model's prompts for editing. Files already in the folder are kept."""
    from rag_agent.policies.lm.prompting import copy_prompts

    written = copy_prompts(folder)
    say(f"Wrote {', '.join(written)}." if written else f"{folder} has all the files already.")
    say(f"Play with them: nethack-rag play --prompts {shlex.quote(str(folder))}")
