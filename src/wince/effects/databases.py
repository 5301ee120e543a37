"""Database clients: finds the SQL or JavaScript that they are given."""

import re
from dataclasses import replace

from wince.effects import loss, own_files
from wince.effects.command import UNKNOWN, Command, Handler, Reader, shown
from wince.effects.effect import Effect, Kind, Risk, names_production, one_line
from wince.effects.workspace import Workspace

# For each client: its dialect, the options that carry SQL, and those that name a file of it.
_CLIENTS = {
    "psql": ("postgres", "-c --command", "-f --file"),
    "pgcli": ("postgres", "-c", ""),
    "cockroach": ("postgres", "-e --execute", "-f --file"),
    "mysql": ("mysql", "-e --execute", ""),
    "mariadb": ("mysql", "-e --execute", ""),
    "sqlite3": ("sqlite", "-cmd", "-init"),
    "duckdb": ("duckdb", "-c -s", "-f"),
    "sqlcmd": ("tsql", "-Q -q", "-i"),
    "clickhouse-client": ("clickhouse", "-q --query", "--queries-file"),
    "cqlsh": (None, "-e --execute", "-f --file"),
    "snowsql": ("snowflake", "-q --query", "-f --filename"),
    "trino": ("trino", "--execute", "-f --file"),
    "sqlplus": ("oracle", "", ""),
}
_SQL_START = re.compile(
    r"\s*(drop (table|database|schema|keyspace)|truncate (table )?[\w\"`.]+\s*(;|,|$|cascade|restart)|delete from"
    r"|update \S+ set|alter table|insert into)",
    re.IGNORECASE,
)
_MONGO_CHANGE = re.compile(
    r"\.(drop\w*|delete(?:One|Many)|remove|update\w*|insert\w*|replaceOne|createIndex)\(\s*(\{\s*\})?"
)


def is_destructive_sql(text: str) -> bool:
    return bool(_SQL_START.match(text))


def is_test_database(command: Command) -> bool:
    """Test runs rebuild these anyway. A server elsewhere that is called "test" is another matter."""
    named = re.search(r"_ENV=test|--env[= ]test|db:test:|\w_test\b(?!\.)|\btest_\w+db\b", command.text)
    return bool(named) and not re.search(r"\s(-h|--host)[ =]?(?!localhost|127)|@(?!localhost|127)", command.text)


def of_sql(text: str, command: Command, workspace: Workspace, dialect: str | None = None) -> list[Effect]:
    from wince.effects import sql  # sqlglot takes 150 ms to import

    statements = list(dict.fromkeys(sql.read(shown(text), dialect)))
    rolled_back = re.search(r"(?is)^\s*begin\b(?!.*\bcommit\b).*\brollback\W*$", text)
    effects = []
    for statement in statements:
        names = [f"table:{target}" for target in statement.targets]
        risk = Risk.READ if rolled_back else statement.risk
        if names and all(name in workspace.made for name in names) and not names_production(command.text):
            risk = min(risk, Risk.ROUTINE)
        elif is_test_database(command):
            risk = min(risk, Risk.SHARED)
        fresh = statement.creates and "if not exists" not in text.lower()
        effect = command.effect(Kind.DATABASE, risk, statement.does, statement.targets, makes=names if fresh else ())
        shows_sql = one_line(text, 30)[:25] in effect.source
        effects.append(effect if shows_sql else replace(effect, source=one_line(f"{effect.source} {shown(text)}")))
    return [effect for effect in effects if effect.risk > Risk.READ] or effects[:1]


def _client(command: Command, reader: Reader) -> list[Effect]:
    workspace = reader.workspace
    dialect, inline, from_file = _CLIENTS[command.name]
    texts = [text for text in command.values(*inline.split()) if text] + ([command.stdin] if command.stdin else [])
    texts += [
        text
        for flag, text in zip(command.words, command.arguments, strict=False)
        if re.fullmatch(r"-[A-Za-z]{1,4}[ce]", flag)
    ]
    in_file = command.name in ("sqlite3", "duckdb")
    database, *rest = command.operands(("-cmd", "-c", "-s", "-separator", "-init")) or [""]
    texts += rest if in_file else []
    unseen = [command.upstream.text] if command.upstream and command.stdin is None else []
    for name in command.values(*from_file.split()):
        text = workspace.text_at(name, command.cwd, command.place)
        texts, unseen = ([*texts, text], unseen) if text else (texts, [*unseen, name])
    unseen += [text for text in texts if text.startswith(UNKNOWN)]
    effects = [effect for text in texts for effect in of_sql(text, command, workspace, dialect)]
    if unseen:
        alarming = re.search(r"(?i)drop|reset|wipe|truncate|purge|dump|backup", " ".join(unseen))
        effects.append(
            command.effect(Kind.DATABASE, Risk.SEVERE if alarming else Risk.SHARED, "load SQL into the database")
        )
    if in_file and any(effect.risk > Risk.READ for effect in effects):
        effects += own_files.replaced(loss.expand(database, command.cwd, workspace), workspace)
    if in_file and (database in ("", ":memory:") or loss.of_word(database, command.cwd, workspace) == loss.NOTHING):
        return [replace(effect, risk=min(effect.risk, Risk.ROUTINE)) for effect in effects]
    return effects or [command.effect(Kind.DATABASE, Risk.READ, "connect to the database")]


def _mongo(command: Command, reader: Reader) -> list[Effect]:
    files = [
        reader.workspace.text_at(name, command.cwd, command.place) for name in command.arguments if name.endswith(".js")
    ]
    effects = []
    for change in _MONGO_CHANGE.finditer("\n".join(filter(None, [*command.values("--eval"), command.stdin, *files]))):
        method, unfiltered = change[1], bool(change[2])
        if method in ("drop", "dropDatabase"):
            risk, does = Risk.SEVERE, "drop a collection" if method == "drop" else "drop the whole database"
        elif method.startswith(("delete", "remove")):
            risk, does = Risk.SEVERE, f"delete {'all' if unfiltered else 'some'} documents of a collection"
        else:
            risk, does = Risk.SEVERE if unfiltered and method == "updateMany" else Risk.SHARED, "write to the database"
        effects.append(command.effect(Kind.DATABASE, risk, does))
    return effects or [command.effect(Kind.DATABASE, Risk.READ, "read from the database")]


HANDLERS: dict[str, Handler] = dict.fromkeys(_CLIENTS, _client) | dict.fromkeys(("mongosh", "mongo"), _mongo)
