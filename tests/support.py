"""Scripted models, tiny random ones, and a loopback server that speaks the hosted APIs."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import networkx as nx
import pandas as pd

from tutorlab.io.files import read_text
from tutorlab.io.paths import DATA
from tutorlab.models import Model, Reply
from tutorlab.shape.graph import ConceptGraph

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)


def read_jsonl(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def first_line(name):
    """A stage that depends on a file."""
    return pd.DataFrame({"value": [read_text(DATA / name)]})


def diamond():
    """Counting -> Addition, Place value -> Multiplication; Shapes stands apart."""
    edges = [("Counting", "Addition"), ("Counting", "Place value")]
    dag = nx.DiGraph([*edges, ("Addition", "Multiplication"), ("Place value", "Multiplication")])
    dag.add_node("Shapes")
    return ConceptGraph(dag)


class Script:
    def __init__(self, answer):
        self.answer, self.requests, self.identity = answer, [], {"backend": "script", "instance": uuid.uuid4().hex}

    def complete(self, requests, deliver):
        for position, request in enumerate(requests):
            self.requests.append(request)
            reply = self.answer(request)
            deliver(position, reply if isinstance(reply, Reply) else Reply(reply, "ok", 10, 2))


def scripted(answer, name="scripted"):
    return Model(name, Script(answer))


def save_tiny_model(folder, architecture="llama", template=TEMPLATE, seed=0, **options):
    """A random model over bytes. Its tokenizer adds BOS, as the template does, and has no pad token."""
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

    vocabulary = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    core = Tokenizer(models.BPE({token: number for number, token in enumerate(vocabulary)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    core.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=template
    ).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 2048}
    if architecture != "gpt2":
        sizes |= {"intermediate_size": 64, "num_key_value_heads": 2}
    tokens = {"vocab_size": len(vocabulary), "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": None}
    config = AutoConfig.for_model(architecture, initializer_range=0.3, **sizes | tokens | options)
    torch.manual_seed(seed)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def completion(content, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}}


def failure(status, message="failed", **fields):
    return status, {"error": {"message": message, **fields}}, {"retry-after-ms": "1"}


def asked(body):
    return body["messages"][-1]["content"]


class Server(ThreadingHTTPServer):
    """`answer(body)` gives (status, JSON or bytes[, headers]), or None to drop the connection."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies, self.answer = [], lambda body: completion(f"Re: {asked(body)}")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that a test has killed is no fault of the server."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        self.reply(self.server.answer(body))

    def do_GET(self):
        self.reply(self.server.answer(self.path))

    def reply(self, answer):
        if answer is None:
            return
        status, content, headers = (*answer, {})[:3]
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
