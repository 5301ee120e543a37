"""Help that names each value as a manual would. Typer alone shows Python's types, and `<bool>` after a flag."""

from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


def _named(parameters: list[Any]) -> list[Any]:
    for one in parameters:
        if isinstance(one, TyperArgument):
            one.metavar = one.metavar or str(one.name).upper()
            vars(one)["display_type_rich"] = lambda ctx: None  # there is no setting for an argument's type
        else:
            one.metavar = "" if one.is_flag else one.metavar or one.opts[0].lstrip("-").upper()
    return parameters


def _in_usage(argument: TyperArgument) -> str:
    name = f"{argument.metavar}" if argument.required else f"[{argument.metavar}]"
    return name if argument.nargs == 1 else f"{name}..."


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _named(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_in_usage(one) for one in self.get_params(ctx) if isinstance(one, TyperArgument))]


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _named(super().get_params(ctx))
