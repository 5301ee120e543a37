"""The requests on which Wince is compared with the `laya` package."""

URGENT = {"type": "noul", "instructions": "Is this urgent?"}
TEAM = {
    "type": "choice",
    "instructions": "Which team?",
    "criteria": {"billing": "charges and refunds", "support": None, "sales": "", "legal": {}},
}
ANGER = {"type": "score", "instructions": "How angry is the customer?", "criteria": ["calm", "annoyed", "furious"]}
TICKET = "I was charged twice and want a refund today."
TURNS = [{"turn": number, "text": f"the build failed on step {number}"} for number in range(30)]


def choice_of(names):
    return {"type": "choice", "instructions": "Which one is it?", "criteria": dict.fromkeys(names)}


def numbered(count):
    return choice_of(f"{number} of them" for number in range(count))


CASES = {
    "rows of mixed length": (TICKET, {"urgent": URGENT, "team": TEAM, "anger": ANGER}),
    "empty state": ("", {"urgent": URGENT}),
    "long string": (" ".join(turn["text"] for turn in TURNS), {"urgent": URGENT, "team": TEAM}),
    "long list": (TURNS, {"urgent": URGENT, "anger": ANGER}),
    "long object": ({"turns": TURNS}, {"urgent": URGENT}),
    "noul criteria": (
        TICKET,
        {
            "both": URGENT | {"criteria": {"true": "today", "false": ["later", "never"]}},
            "one": URGENT | {"criteria": {"true": "today", "false": ""}},
        },
    ),
    "every bucket": (TICKET, {str(count): numbered(count) for count in (2, 3, 5, 6, 10, 11)}),
    "ten levels": (TICKET, {"level": ANGER | {"criteria": [*"abcdefghi", ""]}}),
    "one option": (TICKET, {"only": choice_of(["billing"])}),
    "squeezed options": (TICKET, {"same": choice_of(f"the build failed on step {number}" for number in range(20))}),
    "around the squeeze": (TICKET, {str(size): choice_of(["x" * size, "y" * 22]) for size in range(20, 25)}),
    "long instructions": (TICKET, {"urgent": URGENT | {"instructions": "Is this urgent or not? " * 20}}),
    "long option": (TICKET, {"long": choice_of(["the build failed " * 30, "no"])}),
    "no room for the state": (TURNS, {"nearly": numbered(37), "just": numbered(38)}),
    "special tokens in the text": (
        "a [MASK] b <mask> c[MASK][MASK]d [SEP] e <eos> [CLS]<bos>",
        {"mask": choice_of(["[MASK]", "<mask> x", "[SEP]<eos>"]) | {"instructions": "Is [MASK] or <mask> here?"}},
    ),
    "non-ASCII JSON": (
        {"zu": "Grüße, 世界 🙂", "ab": [1.5, None, True], "cafe\u0301": 'line\n\t"two"'},
        {"words": ANGER | {"instructions": {"frage": "Ärger?"}, "criteria": [{"ü": 1}, ["да", "нет"]]}},
    ),
    "white space": ("  two  spaces\n\n\tand a tab \r\n", {"spaced": choice_of([" lead", "trail ", "a\nb"])}),
}
TOO_MANY_OPTIONS = numbered(39)
