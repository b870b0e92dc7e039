"""The layers that the reading network and the choosing network share."""

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from rag_agent.defaults import ATTENTION_HEADS as HEADS


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Block(nn.Module):
    """A transformer layer that is handed its keys and values, so that they can be kept."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.offer = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.ask = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.take = nn.Linear(width, width)
        self.think = nn.Sequential(nn.LayerNorm(width), two_layers(width, 2 * width, width))

    def forward(self, tokens: Tensor, offered: Tensor, present: Tensor) -> Tensor:
        """Attend. `offered` is [batch, tokens, keys and values], and `present` marks no padding."""
        queries = self.ask(tokens).view(*tokens.shape[:2], HEADS, -1).transpose(1, 2)
        keys, values = offered.view(*offered.shape[:2], 2, HEADS, -1).permute(2, 0, 3, 1, 4)
        heard = scaled_dot_product_attention(queries, keys, values, present[:, None, None])
        told: Tensor = tokens + self.take(heard.transpose(1, 2).flatten(2))
        thought: Tensor = self.think(told)
        return told + thought
