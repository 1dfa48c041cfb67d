"""The estimate against real tokenizers, which are downloaded once and then cached."""

import inspect
import json.decoder
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_lsp.core.brief.tokens import estimate

ROOT = Path(__file__).parents[2]
# Both are small byte-level vocabularies; those of large models take fewer tokens.
FOR_CODE = "HuggingFaceTB/SmolLM2-135M-Instruct"
MULTILINGUAL = "openai/whisper-tiny"

ENGLISH = (
    "Never change the public interface of the billing module, because older mobile clients still "
    "depend on it. Refunds use the original exchange rate, rounded to two decimal places."
)
CHINESE = (
    "不要修改计费模块的公共接口，因为移动端的旧版本仍然依赖它。退款金额必须按照原始汇率计算，"
    "并且保留两位小数。這個函數在並發環境下會導致死鎖，請先釋放資料庫連線。"
)
BRIEF = """Edited:
- `src/email/_header_value_parser.py` (`get_quoted_string(), Terminal.comments()`)
- `web/CartSummaryView.tsx` (`useCheckoutTotals()`)

Earlier work:
- Dec 13 17:47, 82 min: edited `_encoded_words.py` (`decode_b()`); read `base64mime.py` and 4 more

At `src/email/message.py:206` in `Message.as_bytes()`: `fp = BytesIO()`"""
SAMPLES = {
    "Python": (FOR_CODE, inspect.getsource(json.decoder)),
    "TypeScript": (FOR_CODE, (ROOT / "vscode-client/src/extension.ts").read_text("utf-8")),
    "a brief": (FOR_CODE, BRIEF),
    "English": (FOR_CODE, ENGLISH),
    "English, multilingual": (MULTILINGUAL, ENGLISH),
    "Chinese": (MULTILINGUAL, CHINESE),
}


@cache
def tokenizer(model):
    tokenizers = pytest.importorskip("tokenizers")
    from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(model, "tokenizer.json")
    except OSError as error:
        pytest.skip(f"cannot download the tokenizer of {model}: {error}")
    return tokenizers.Tokenizer.from_file(path).compile()


@pytest.mark.parametrize("name", SAMPLES)
def test_the_estimate_is_high_but_not_wasteful(name):
    model, text = SAMPLES[name]
    real = len(tokenizer(model).encode(text, add_special_tokens=False).ids)
    assert real <= estimate(text) <= 2 * real


@given(st.text())
def test_a_token_is_at_most_four_bytes(text):
    assert len(text.encode()) <= 4 * estimate(text)
