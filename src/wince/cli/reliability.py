def reliability() -> None:
    raise NotImplementedError
