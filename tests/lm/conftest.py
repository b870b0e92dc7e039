"""A real model server on loopback, and a stand-in that fails on demand."""

import json
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests

from rag_agent.llm.served import SAMPLE

INSTALLED = Path(__file__).parents[2] / ".ci" / "llama" / "bin"
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(name, path):
    """llama.cpp reads only this format, and its conda package has no converter."""
    import gguf
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name),
        AutoTokenizer.from_pretrained(name),
    )
    config, out = model.config, gguf.GGUFWriter(path, "llama")
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_block_count(config.num_hidden_layers)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_head_count(config.num_attention_heads)
    out.add_head_count_kv(config.num_key_value_heads)
    out.add_layer_norm_rms_eps(config.rms_norm_eps)
    out.add_rope_freq_base(float(config.rope_parameters["rope_theta"]))
    tokens = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    special = tokenizer.added_tokens_decoder
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    out.add_token_types([kinds[at in special] for at in range(len(tokens))])
    out.add_token_merges([" ".join(pair) for pair in merges])
    out.add_bos_token_id(tokenizer.bos_token_id)
    out.add_eos_token_id(tokenizer.eos_token_id)
    out.add_add_bos_token(False)
    out.add_chat_template(tokenizer.chat_template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    half = config.head_dim // 2
    for key, weights in model.named_parameters():
        if key.endswith(("q_proj.weight", "k_proj.weight")):  # it rotates neighbours, not halves
            weights = weights.unflatten(0, (-1, 2, half)).transpose(1, 2).flatten(0, 2)
        array, kind = weights.detach().float().numpy(), None
        if array.ndim > 1:
            kind = gguf.GGMLQuantizationType.Q8_0
            array = gguf.quantize(array, kind)
        out.add_tensor(names.get_name(key, [".weight"]), array, raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def llama(require, tmp_path_factory):
    """The address of llama.cpp, serving a small model under the key "a-secret-key"."""
    program = shutil.which("llama-server") or shutil.which("llama-server", path=INSTALLED)
    require(program, "needs llama.cpp's llama-server, which .ci/system-packages installs")
    folder, port = tmp_path_factory.mktemp("llama"), free_port()
    write_gguf(SMALL, folder / "small.gguf")
    command = [program, "-m", folder / "small.gguf", "--host", "127.0.0.1", "--port", str(port)]
    command += ["-c", "4096", "-np", "2", "-t", "1", "--api-key", "a-secret-key", "--offline"]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        for _ in range(600):
            assert process.poll() is None, Path(log.name).read_text()
            with suppress(requests.ConnectionError):
                if requests.get(f"http://127.0.0.1:{port}/health", timeout=10).ok:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


class StandIn(ThreadingHTTPServer):
    """Gives its `replies` in order, and then the first answer that the schema allows.

    A reply is a text, a status, one with its words, seconds to stall for, raw bytes, or a function.
    `dialect` sees each request first, and may give a reply, or a completion's choice, of its own.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models, self.replies, self.requests, self.times = ["stand-in"], [], [], []
        self.keys, self.listed, self.dialect = [], {}, lambda request: None

    def handle_error(self, *_):
        pass  # a client that timed out has hung up


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(
            200, {"data": [{"id": name} | self.server.listed for name in self.server.models]}
        )

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.times.append(time.monotonic())
        reply = self.server.dialect(request)
        if reply is None and request["messages"][0]["content"] == SAMPLE:
            reply = "Never eat a zorp."
        if reply is None and self.server.replies:
            reply = self.server.replies.pop(0)
        if isinstance(reply, dict):
            return self.answer(200, {"choices": [reply]})
        if callable(reply):
            reply = reply()
        if isinstance(reply, float):
            time.sleep(reply)
        if isinstance(reply, tuple):
            return self.answer(reply[0], {"error": {"message": reply[1]}})
        if isinstance(reply, int):
            words = f"no good: {self.headers['Authorization']}"
            return self.answer(reply, {"error": {"message": words}})
        if isinstance(reply, bytes):
            return self.answer(200, reply)
        if not isinstance(reply, str):
            schema = request["response_format"]["json_schema"]["schema"]
            reply = json.dumps({"choice": schema["properties"]["choice"]["enum"][0]})
        usage = {"prompt_tokens": 500, "completion_tokens": 10}
        return self.answer(200, {"choices": [{"message": {"content": reply}}], "usage": usage})

    def answer(self, status, body):
        self.server.keys.append(self.headers["Authorization"])
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_port():
    """Held, so that nothing else can be listening there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def room(tmp_path):
    """A des file: a spear, stairs, and a monster that cannot move."""
    path = tmp_path / "room.des"
    path.write_text(
        "MAZE: \"room\", ' '\nGEOMETRY: center, center\n"
        "MAP\n-------\n|.....|\n|.....|\n|.....|\n-------\nENDMAP\n"
        'REGION: (0,0,6,4), lit, "ordinary"\nBRANCH: (1,2,1,2), (0,0,0,0)\n'
        'OBJECT: "spear", (3,2)\nSTAIR: (5,2), down\n'
        'MONSTER: "floating eye", (5,1), hostile, paralyzed: 127\n'
    )
    return path
