"""Choose between the CPU and the GPU."""

from rag_base.errors import UserError
from wiki_index.defaults import DEVICES


def check_device(device: str) -> str:
    """Refuse a device that is unknown or absent. Torch is loaded only to check "cuda"."""
    device = device.strip().lower()
    if device not in DEVICES:
        raise UserError(f"Unknown device {device!r}. Use --device with: {', '.join(DEVICES)}")
    if device == "cuda" and resolve_device("auto") != "cuda":
        raise UserError(
            "Device cuda was asked for, but PyTorch finds no GPU here. Use --device cpu"
        )
    return device


def resolve_device(device: str) -> str:
    """Turn "auto" into "cuda" or "cpu"."""
    if device != "auto":
        return check_device(device)
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
