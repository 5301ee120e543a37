def resolve() -> None:
    raise NotImplementedError
