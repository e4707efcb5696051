"""What is known about a model without asking it."""

from backlog_squad.llm.names import ModelName

# Only published prices with no announced change. A stale price is worse than none.
_PRICES = {
    "gemini-3.5-flash-lite": (0.30, 2.50),
    "gemini-4-hydrogen": (1.50, 7.50),
    "gemini-4-neon": (3.00, 15.00),
    "gemini-4-carbon": (4.00, 20.00),
}

# The first prefix that matches wins. Too low a figure costs requests; too high a one wastes a reply.
_OUTPUT_LIMITS = (
    ("gemini:gemini-", 64_000),
    ("gemini:", 8_000),
    ("anthropic:", 16_000),
    ("openai:gpt-4-", 4_000),
    ("openai:gpt-3", 4_000),
    ("openai:gpt-oss", 4_000),
    ("openai:gpt-", 16_000),
    ("azure_openai:", 8_000),
    ("deepseek:", 8_000),
    ("cli:ollama", 4_000),
    ("cli:", 16_000),
)
_UNKNOWN_MODEL_LIMIT = 4_000
# Gemini is reported to garble long calls well below its output limit. No threshold is published.
_LARGEST_CALL = 16_000


def output_limit(name: ModelName) -> int:
    """How many tokens one reply can be trusted to hold."""
    full_name = f"{name.provider}:{name.name}"
    return next(
        (limit for prefix, limit in _OUTPUT_LIMITS if full_name.startswith(prefix)), _UNKNOWN_MODEL_LIMIT
    )


def call_limit(name: ModelName) -> int:
    """How many tokens one tool call can be trusted to hold."""
    return min(output_limit(name), _LARGEST_CALL)


def price(name: ModelName) -> tuple[float, float] | None:
    """US dollars for a million input tokens and for a million output tokens, where known."""
    return _PRICES.get(name.name) if name.provider == "gemini" else None
