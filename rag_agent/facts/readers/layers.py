"""The layers that the reading network and the policy network share."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from rag_agent.defaults import ATTENTION_HEADS as HEADS

MASKED = -1e4  # the logit of padding


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Block(nn.Module):
    """A transformer layer that is handed its keys and values, so that they may be other tokens'."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.key_value = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.output = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))

    def forward(self, tokens: Tensor, keys_and_values: Tensor, mask: Tensor | None) -> Tensor:
        """Attend to `keys_and_values`, [batch, tokens, 2 * width], wherever `mask` is true."""
        queries = self.query(tokens).unflatten(2, (HEADS, -1)).transpose(1, 2)
        keys, values = torch.unflatten(keys_and_values, 2, (2, HEADS, -1)).permute(2, 0, 3, 1, 4)
        mask = None if mask is None else mask[:, None, None]
        attended = scaled_dot_product_attention(queries, keys, values, mask)
        tokens = tokens + self.output(attended.transpose(1, 2).flatten(2))
        result: Tensor = tokens + self.feed_forward(tokens)
        return result
