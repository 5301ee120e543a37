def stats() -> None:
    raise NotImplementedError
