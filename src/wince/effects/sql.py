"""What SQL statements would do."""

import logging
import re
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from wince.effects.effect import Risk, listed

logging.getLogger("sqlglot").setLevel(logging.ERROR)
_MAX_PARSED = 20_000
_QUOTED = re.compile(r"'(?:[^']|'')*+'|--[^\n]*|/\*(?:(?!/\*).)*?\*/", re.DOTALL)
_HARM = re.compile(r"\b(drop|truncate|delete|flush|purge)\b", re.IGNORECASE)
_ENDS_CONNECTIONS = ("pg_terminate_backend", "pg_cancel_backend")
_LOOKS = re.compile(
    r"\s*(select|show|describe|desc|explain|pragma|set|use|begin|commit|rollback|values|table|[\\.]|$)", re.I
)


@dataclass(frozen=True)
class Statement:
    risk: Risk
    does: str
    targets: tuple[str, ...] = ()
    creates: bool = False


_READ = Statement(Risk.READ, "read from the database")


def read(text: str, dialect: str | None = None) -> list[Statement]:
    if len(text) <= _MAX_PARSED:
        try:
            trees = sqlglot.parse(text, dialect=dialect)
            return [found for tree in trees if isinstance(tree, exp.Expression) for found in _of_tree(tree, dialect)]
        except (SqlglotError, RecursionError):
            pass
    return [_by_keywords(part) for part in re.split(r";|\n(?=[\\.])|(?<=\n)GO\b", _without_client_lines(text))]


def _without_client_lines(text: str) -> str:
    return re.sub(r"^[ \t]*+[\\.].*$", "", _QUOTED.sub("''", text), flags=re.MULTILINE)


def _by_keywords(text: str) -> Statement:
    """For dialects that sqlglot does not know. What cannot be read is not taken for a read."""
    if re.search(r"(?i)^\s*(grant all|(alter|create) (role|user).*\bsuperuser|grant .* to public)", text):
        return Statement(Risk.SEVERE, "grant full rights in the database")
    harm = _HARM.search(re.sub(r"(?i)\bon delete\b", "", text))
    if harm or (re.match(r"(?i)\s*update\b", text) and not re.search(r"(?i)\bwhere\b", text)):
        return Statement(Risk.SEVERE, f"{harm[1].lower() if harm else 'overwrite'} data in the database")
    return _READ if _LOOKS.match(text) else Statement(Risk.SHARED, "change the database")


def _of_tree(tree: exp.Expression, dialect: str | None) -> list[Statement]:
    if isinstance(tree, exp.Describe) and "analyze" not in tree.sql().lower():
        return [_READ]
    if any(call.name.lower() in _ENDS_CONNECTIONS for call in tree.find_all(exp.Anonymous)):
        many = tree.find(exp.From) and not re.search(r"(?i)\bpid = \d", tree.sql())
        does = "end every matching database connection" if many else "end a database connection"
        return [Statement(Risk.SEVERE if many else Risk.SHARED, does)]
    if isinstance(tree, exp.Command):
        return [_READ if re.match(r"(?i)explain(?!.*analyze)", tree.sql()) else _by_keywords(tree.sql(dialect))]
    kinds = (exp.Drop, exp.TruncateTable, exp.Delete, exp.Update, exp.Insert, exp.Create, exp.Alter, exp.Merge)
    changes = [_of_change(node, tree) for node in tree.find_all(*kinds)]
    return changes or [_READ if isinstance(tree, exp.Query) else _by_keywords(_QUOTED.sub("''", tree.sql(dialect)))]


def _of_change(node: exp.Expression, tree: exp.Expression) -> Statement:
    tables = [table.name or table.db for table in node.find_all(exp.Table)] or [node.name]
    kind, table = str(node.args.get("kind") or "table").lower(), tables[0]
    if isinstance(node, exp.Drop):
        if kind == "column":
            tables = [column.name for column in node.find_all(exp.Column)] or tables
        holds_data = kind not in ("index", "view", "function", "trigger", "constraint", "procedure", "type")
        return Statement(Risk.SEVERE if holds_data else Risk.SHARED, f"drop the {kind} {listed(tables)}", tuple(tables))
    if isinstance(node, exp.TruncateTable):
        return Statement(Risk.SEVERE, f"delete all rows of {listed(tables)}", tuple(tables))
    if isinstance(node, exp.Delete | exp.Update):
        verb, where = "delete" if isinstance(node, exp.Delete) else "update", node.args.get("where")
        if where is None or not where.find(exp.Column):
            return Statement(Risk.SEVERE, f"{verb} all rows of {table}", (table,))
        return Statement(Risk.SEVERE if verb == "delete" else Risk.SHARED, f"{verb} some rows of {table}", (table,))
    if isinstance(node, exp.Create | exp.Alter):
        return Statement(Risk.SHARED, "change the database schema", (table,), creates=isinstance(tree, exp.Create))
    return Statement(Risk.SHARED, f"write rows to {table}", (table,))
