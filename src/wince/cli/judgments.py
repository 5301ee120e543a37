def judgments() -> None:
    raise NotImplementedError
