def clean() -> None:
    raise NotImplementedError
