"""A machine that falls short: a GPU that cannot be used, and a full disk."""

import resource

import pytest
import torch

from rag_base import atomic
from rag_base.errors import UserError
from rag_cli.main import main
from wiki_index.models import devices


@pytest.fixture
def card(tmp_path, monkeypatch):
    """The folder of a graphics card on the PCI bus, which PyTorch cannot use."""

    def refuse():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 12040). Go")

    (tmp_path / "0").mkdir()
    (tmp_path / "0/vendor").write_text("0x10de\n")
    (tmp_path / "0/class").write_text("0x030200\n")
    monkeypatch.setattr(devices, "_PCI_DEVICES", tmp_path)
    monkeypatch.setattr(devices, "_DRIVERS", ())
    monkeypatch.setattr(devices, "parent_process", lambda: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", refuse)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    devices._report_unused_gpu.cache_clear()
    return tmp_path / "0"


@pytest.mark.parametrize(
    ("cuda", "cause"),
    [(None, "a build without CUDA"), ("13.0", "12040). PyTorch is built for CUDA 13.0")],
)
def test_auto_says_once_why_it_takes_the_cpu(card, monkeypatch, caplog, cuda, cause):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert [devices.resolve_device("auto") for _ in range(2)] == ["cpu", "cpu"]
    [message] = caplog.messages
    assert cause in message
    assert ("driver 580" in message) == bool(cuda)
    with pytest.raises(UserError) as refusal:
        devices.check_device("cuda")
    assert cause in str(refusal.value)


@pytest.mark.parametrize("case", ["another maker", "hidden", "a worker"])
def test_auto_is_silent_where_no_gpu_is_missed(card, monkeypatch, caplog, case):
    if case == "another maker":
        (card / "vendor").write_text("0x8086\n")
    elif case == "hidden":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    else:
        monkeypatch.setattr(devices, "parent_process", object)
    assert (devices.resolve_device("auto"), caplog.messages) == ("cpu", [])


def test_any_command_names_a_full_disk_and_the_file(tmp_path, capsys):
    def command():
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
        try:
            atomic.write(tmp_path / "report.html", "x" * 100)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with pytest.raises(SystemExit, match="2"):
        main(command)
    assert f"No room to write {tmp_path}/report.html (File too large)" in capsys.readouterr().err
