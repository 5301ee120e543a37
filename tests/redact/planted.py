"""Secrets in the places where people really put them. None is real: each is drawn from a seed."""

import base64
import random
import string
from typing import NamedTuple

_LABELLED = r"""
export DB_PASSWORD={word}
DB_PASS='{word} {word}'
PGPASSWORD={word} psql shop
ENCRYPTION_KEY={word}
STRIPE_KEY={hex}
SECRET_KEY_BASE={hex}
SMTP_PASSWORD={word}&{word};{word}
ENV API_TOKEN {word}
aws configure set aws_secret_access_key {word}
npm config set //registry.example.com/:_authToken {word}
{{"api_key": "{word}", "model": "small"}}
{{"clientSecret":"{word}"}}
{{\"password\": \"{word}\"}}
{{"name": "DB_PASSWORD", "value": "{word}"}}
{{"auths": {{"example.com": {{"auth": "{hex}"}}}}}}
- name: API_TOKEN⏎  value: {word}
password: {word}
secret: |⏎  {word}⏎  {word}⏎other: 1
<password>{word}</password>
api_key: str = "{word}"
os.environ["SERVICE_TOKEN"] = "{word}"
setenv("API_KEY", "{mixed}")
if password == "{word}":
password = "{word}
Server=db;User Id=sa;Password={word};Encrypt=true
machine example.com login me password {word}
psql postgres://app:{word}@db/shop
amqp://app:{word}@{word}@queue/jobs
redis://:{word}/{word}@cache:6379
git clone https://{hex}@example.com/a/b
curl 'https://example.com/v1?page=2&access_token={word}&x=1'
curl 'https://example.com/blob?sv=1&sig={hex}'
curl -H 'Authorization: Bearer {word}' https://example.com
curl -H "Authorization: Basic {mixed}" https://example.com
curl -H 'X-Api-Key: {word}' https://example.com
curl -H 'Cookie: theme=dark; sid={word}' https://example.com
curl -b 'theme=dark; sid={word}' https://example.com
Set-Cookie: sid={word}; HttpOnly
curl -u admin:{word} https://example.com
mysql -u root -p{word} shop
sshpass -p {word} ssh example.com
docker login -u me -p {word} example.com
echo {word} | docker login -u me --password-stdin
redis-cli -h cache -a {word} flushall
openssl enc -pass pass:{word}
gh secret set DEPLOY --body {word}
acme site delete --client-secret {word}
acme site delete --password={word}
run(["acme", "--token", "{mixed}"])
the password is {mixed}
the password for the admin user is {mixed}
use the api key {hex}
ALTER USER app PASSWORD '{word}'
CREATE USER app IDENTIFIED BY '{word}'
"""
_SHAPED = r"""
sk-ant-api03-{mixed}
sk-proj-{hex}
sk_live_{hex}
AKIA{upper}
ghp_{hex}
github_pat_{hex}
glpat-{mixed}
xoxb-1234-{mixed}
AIza{hex}
npm_{hex}
hf_{word}X{word}
dapi{hex}
123456789:AA{hex}
https://hooks.example.com/services/T01/B02/{mixed}
eyJhbGciOiJIUzI1NiJ9.eyJ{word}.{word}
out\nghp_{hex}
{random}
-----BEGIN RSA PRIVATE KEY-----⏎{hex}⏎{word}⏎-----END RSA PRIVATE KEY-----
-----BEGIN PGP PRIVATE KEY BLOCK-----⏎⏎{hex}⏎{hex}
"""
PIECE = 8


class Planted(NamedTuple):
    text: str
    secrets: list[str]


class _Draws(dict):
    def __init__(self, draw):
        self.draw, self.secrets = draw, []

    def __missing__(self, kind):
        def some(alphabet, count):
            return "".join(self.draw.choices(alphabet, k=count))

        secret = {
            "word": some(string.ascii_lowercase, 14),
            "mixed": f"{some(string.ascii_lowercase, 7)}7{some(string.ascii_lowercase, 7)}",
            "hex": f"{some('0123456789abcdef', 30)}a1",
            "upper": some(string.ascii_uppercase, 16),
            "random": base64.b64encode(self.draw.randbytes(30)).decode(),
        }[kind]
        self.secrets.append(secret)
        return secret


def planted(seed=0):
    draw = random.Random(seed)
    for template in f"{_LABELLED.strip()}\n{_SHAPED.strip()}".splitlines():
        draws = _Draws(draw)
        yield Planted(template.replace("⏎", "\n").format_map(draws), draws.secrets)


def leaked(plants, text):
    """Each piece of a secret that is in the text, with what is around it."""
    text = text.lower()
    pieces = {one[at : at + PIECE].lower() for plant in plants for one in plant.secrets for at in range(len(one))}
    places = {text.find(piece) // 50 * 50 for piece in pieces if len(piece) == PIECE and piece in text}
    return [text[max(0, place - 60) : place + 80] for place in sorted(places)]
