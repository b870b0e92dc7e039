"""Choose between the CPU and a GPU, and say why a GPU that is there cannot be used."""

import logging
import os
import warnings
from functools import cache
from multiprocessing import parent_process
from pathlib import Path

from rag_base.errors import UserError
from wiki_index.defaults import DEVICES

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_DRIVERS = Path("/dev/nvidiactl"), Path("/usr/lib/wsl/lib/libcuda.so.1")  # WSL shows no PCI card
_NVIDIA, _DISPLAY = "0x10de", "0x03"  # a PCI vendor, and the start of a PCI class
_OLDEST_DRIVER = {"12": 525, "13": 580}  # by CUDA's major version

_log = logging.getLogger(__name__)


def check_device(device: str) -> str:
    """Refuse a device that is unknown or absent. Torch is loaded only to check "cuda"."""
    device = device.strip().lower()
    if device not in DEVICES:
        raise UserError(f"Unknown device {device!r}. Use --device with: {', '.join(DEVICES)}")
    if device == "cuda" and not _torch_has_gpu():
        raise UserError(
            f"Device cuda was asked for, but PyTorch finds no GPU here. {_why_no_gpu()} "
            "Mend that, or use --device cpu"
        )
    return device


def resolve_device(device: str) -> str:
    """Turn "auto" into "cuda" or "cpu"."""
    if device != "auto":
        return check_device(device)
    if _torch_has_gpu():
        return "cuda"
    _report_unused_gpu()
    return "cpu"


@cache  # once in a command: its workers stay silent
def _report_unused_gpu() -> None:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not hidden and parent_process() is None and _machine_has_gpu():
        _log.warning(
            "Using the CPU: PyTorch cannot use this machine's NVIDIA GPU. %s "
            "Mend that, or give --device cpu",
            _why_no_gpu(),
        )


def _torch_has_gpu() -> bool:
    import torch

    with warnings.catch_warnings(action="ignore"):  # `_why_no_gpu` gives the same cause
        return torch.cuda.is_available()


def _machine_has_gpu() -> bool:
    return any(path.exists() for path in _DRIVERS) or any(
        vendor.read_text().strip() == _NVIDIA
        and vendor.with_name("class").read_text().startswith(_DISPLAY)
        for vendor in _PCI_DEVICES.glob("*/vendor")
    )


def _why_no_gpu() -> str:
    import torch

    if not (cuda := torch.version.cuda):
        return f"PyTorch {torch.__version__} is a build without CUDA."
    cause = ""
    try:
        torch.cuda.init()  # type: ignore[no-untyped-call]
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".") + ". "
    driver = _OLDEST_DRIVER.get(cuda.partition(".")[0])
    needs = f", which needs NVIDIA's driver {driver} or later" if driver else ""
    return f"{cause}PyTorch is built for CUDA {cuda}{needs}."
