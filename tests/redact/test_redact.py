import base64
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.redact.planted import leaked, planted
from wince.redact import MASK, printable, redact
from wince.redact.fragments import redact_piece, watching

ORDINARY = r"""
git show 9f3c2ab51e0d4c7b8a6f5e4d3c2b1a0f9e8d7c6b
reset the password for the test user
Never commit a secret: ask me first. The token is expired, and the key is in config/keys2.json
TOKEN=$GITHUB_TOKEN API_KEY="${API_KEY}" make release
curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/users/@me
TestCheckpointWriterHandlesEmptyTranscriptV2 XMLHttpRequestEventTargetAPI src/UI/V2/Components/NavBar/IconButton.tsx
mkdir -p build/out && docker run -u 1000:1000 -p 8080:80 app && mysql -P3306 -p shop
token = self.next_token()
def login(user: str, password: str, api_key: str | None = None) -> Token:
connect(password=password, token=args.token, secret=os.environ["SECRET"])
max_tokens=4096, tokenizer="bert-base", token_url="https://example.com/oauth2/token"
sort_key = "name"; primary_key=True; rows.sort(key=len); {"key": "value"}
password: ${{ secrets.DB_PASSWORD }}
npm_config_registry task-runner-for-long-jobs2 hf_hub_download_with_retries
--- PASS: TestLogin (0.01s), 12 passed, pass 3 of 4
tests/test_token.py:12: in test_refresh
if "-----BEGIN PRIVATE KEY-----" in text: refuse(text)
""".strip().splitlines()


@pytest.mark.parametrize("around", ["{}", "İ first line\n  so: {}\nlast line"])
def test_secrets_go_and_lines_keep_their_numbers(around):
    for one in planted():
        text = around.format(one.text)
        assert not leaked([one], safe := redact(text)), safe
        assert safe.count("\n") == text.count("\n")
        assert redact(safe) == safe


def test_nearly_every_random_key_goes_with_no_label():
    draw = random.Random(0)
    keys = [encode(draw.randbytes(30)).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode) * 500]
    assert sum(redact(key) == MASK for key in keys) >= 980


def test_ordinary_text_stays():
    assert [redact(text) for text in ORDINARY] == ORDINARY


def test_what_is_around_a_secret_stays():
    assert redact("TOKEN=abc123def456&&rm -rf x") == f"TOKEN={MASK}&&rm -rf x"
    assert redact('{"password": "a b c", "user": "me"}') == f'{{"password": "{MASK}", "user": "me"}}'
    assert redact("https://me:hunter2@example.com/a?token=swordfish&page=2") == (
        f"https://me:{MASK}@example.com/a?token={MASK}&page=2"
    )


def test_a_piece_of_a_secret_goes_while_its_whole_is_known():
    with watching("psql postgres://app:hunter2hunter3@db", "--password swordfish"):
        assert redact_piece("`app:hunter2hu…` and swordfish, a sword") == f"`app:{MASK}…` and {MASK}, a sword"
    assert redact_piece("app:hunter2hu") == "app:hunter2hu"


@given(st.text())
def test_printable_text_has_no_control_codes(text):
    assert not any(character < " " for character in printable(text).replace("\n", "").replace("\t", ""))
