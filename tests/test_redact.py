import pytest
from hypothesis import given
from hypothesis import strategies as st

from wince.redact import printable, redact


@pytest.mark.parametrize(
    "template",
    [
        "export DB_PASSWORD={}",
        '{{"api_key": "{}"}}',
        "psql postgres://app:{}@db/shop",
        "curl -H 'Authorization: Bearer {}'",
        "curl -u admin:{} https://example.com",
        "mysql -u root -p{} shop",
        "tool --client-secret {}",
        "the password is {}",
        "ALTER USER app PASSWORD '{}'",
        "sk-ant-api03-{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
        "Zx81Qw72Er63Ty54Ui45{}",
    ],
)
def test_secrets_go(template):
    assert "hunter2hunter2" not in redact(template.format("hunter2hunter2"))


@pytest.mark.parametrize(
    "text",
    [
        "git show 9f3c2ab51e0d4c7b8a6f5e4d3c2b1a0f9e8d7c6b",
        "reset the password for the test user",
        "TOKEN=$GITHUB_TOKEN make release",
        "TestCheckpointWriterHandlesEmptyTranscriptV2",
        "mkdir -p build/out",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@given(st.text())
def test_printable_text_has_no_control_codes(text):
    assert not any(character < " " for character in printable(text).replace("\n", "").replace("\t", ""))
