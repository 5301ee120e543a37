"""Tells "yes, do it" from a prompt that brings work of its own."""

import re
import unicodedata
from enum import Enum, auto

_LONGEST = 300
_IT = r"(?:it|that|this|so|them|those|these|both|all|everything|the rest|(?:the|that|your) (?:plan|proposal|fix))"
_NUMBER = r"(?:(?:option|approach|plan|step|phase|number) )?(?:#?\d{1,2}|[a-e])"
_PICK = rf"(?:{_NUMBER}(?:(?: ?, ?| and ){_NUMBER})*|the (?:first|second|third|last|former|latter)(?: one| option)?)"
_YES = r"yes+|yeah?|yep|yup|sure|absolutely|definitely|oui|ouais|sí|sì|да|はい|是的|네"
"""These agree whatever follows them."""
_AGREES = "|".join(
    (
        rf"(?:do|implement|apply|build|fix|try|ship|execute|finish|start|run with|go with|go for) (?:{_IT}|{_PICK})",
        rf"(?:go ahead|proceed|continue|carry on|keep going|go on)(?: with (?:{_IT}|{_PICK}))?",
        r"(?:all )?of (?:it|them)|both|go|do|implement|resume|retry|(?:try )?again|make it (?:so|happen)|get started",
        r"(?:(?:that|this|the plan|plan) )?(?:sounds|looks) (?:good|great|right|fine|like a plan)(?: to me)?|lgtm|sgtm",
        r"approved?|agreed?|i agree|confirm(?:ed)?|why not|of course|(?:that )?works for me|(?:that )?makes sense",
        r"make (?:the|those|these|that) changes?|give it a (?:try|go|shot)|y|ya|\+1|👍|✅|👌|🚀",
        r"si|dale|vale|claro|adelante|hazlo|hágalo|hagámoslo|de acuerdo|continúa|continua|sigue|procede",
        r"sim|pode (?:fazer|seguir|ser)|fa[çz]a? isso|vá em frente|manda ver|prossiga|fallo|procedi|vai(?: pure)?",
        r"va bene|d'accord|vas y|allez y|allons y|on y va|fai(?:s|tes) (?:le|ça)|continuez|ça marche",
        r"ja|mach(?:e|'s|s)?(?: das| es| weiter)?(?: so)?|leg los|los geht'?s|weiter|einverstanden|passt|gerne",
        r"doe (?:het|maar)|ga (?:door|verder)|kör(?: på)?|gör det|tak|zrób to|kontynuuj|evet|yap|devam(?: et)?",
        r"дава(?:й|йте)|с?дела(?:й|йте)(?: это| так)?|продолжа(?:й|йте)|вперёд|вперед|действуй|так|з?роби(?: це)?",
        r"lanjut(?:kan)?|lakukan|vâng|làm đi|tiếp tục|نعم|افعل ذلك|تابع|כן|हाँ|हां|कर दो|करो",
        r"예|응|(?:그렇게 |진행|계속) ?(?:해 ?주세요|해 ?줘|하세요|해)",
    )
)
_AGREES_UNSPACED = (
    r"(?:好的|好|可以|行|对|對|是的|没问题|同意|继续|繼續|开始|開始|执行|執行|就(?:这么|这样|這樣)[做办]|去?做)[吧啊]?"
    r"|はい|(?:それで)?お願い(?:します)?|(?:それで)?(?:やって|進めて|続けて|実行して|そうして)(?:ください)?|どうぞ"
)
_NODS = (
    r"ok(?:ay|ey)?|kk?|al+ ?right|right|fine|good|great|perfect|cool|bien|perfecto|parfait|gut|tamam|хорошо|ок|좋아요?"
)
"""Alone, these agree. Before other words they only open a sentence."""
_POLITE = (
    r"please|pls|plz|let'?s|just|then|and|now|you can|all|for me|thing|por favor|s'il (?:te|vous) pla[iî]t|bitte"
    r"|per favore|пожалуйста|proszę|lütfen"
)
_THANKS = r"thanks|thank you|thx|ty|gracias|merci|danke|obrigad[oa]|grazie|спасибо"
_WORD = re.compile(
    rf"(?:(?P<yes>{_YES})|(?P<agrees>{_AGREES})|(?P<pick>{_PICK})|(?P<nod>{_NODS})|(?P<thanks>{_THANKS})|{_POLITE})"
    rf"(?![\w'])|(?P<unspaced>{_AGREES_UNSPACED})|请|請"
)
_PAUSE = re.compile(r"[^\w+#👍✅👌🚀]*")
_JOINS = re.compile(r" ?[,.;!(—–。、]| (?:and|but|then|with|using|except|y|pero|et|mais|und|aber|e|mas|ma|и|но)\b")
_CLOSERS: dict[str | None, re.Pattern[str]] = {
    "yes": re.compile(""),
    "agrees": _JOINS,
    "unspaced": _JOINS,
    "pick": re.compile(r",? (?:and|but|then|with)\b"),
}
"""What has to follow each kind of word for it to agree when more is said."""
_MOVES_ON = re.compile(
    r"(?:(?:and|so) )?(?:now|next)\b|(?:that|it|this) (?:work(?:s|ed)|fixed|did it)\b|(?:new|another) "
)


class Assent(Enum):
    NONE = auto()
    BARE = auto()
    WITH_ADDITION = auto()


def assent_in(prompt: str) -> Assent:
    """Reads words of agreement from the start, for as long as they last."""
    if len(prompt) > _LONGEST:
        return Assent.NONE
    text = " ".join(re.sub(r"(?<=\w)-(?=\w)", " ", unicodedata.normalize("NFKC", prompt).lower()).split())
    text = text.replace("’", "'")
    kinds: set[str | None] = set()
    place, agreed_until = _after_pause(text, 0), 0
    while word := _WORD.match(text, place):
        kinds.add(word.lastgroup)
        place = _after_pause(text, word.end())
        # "Continue, but…" agrees, and "continue statements are…" does not.
        closer = _CLOSERS.get(word.lastgroup)
        if closer and closer.match(text, word.end()):
            agreed_until = place
    if place == len(text):
        agrees = kinds & _CLOSERS.keys() or ("nod" in kinds and "thanks" not in kinds)
        return Assent.BARE if agrees else Assent.NONE
    moves_on = _MOVES_ON.match(text, agreed_until) or _MOVES_ON.match(text, place)
    return Assent.WITH_ADDITION if agreed_until and not moves_on else Assent.NONE


def _after_pause(text: str, place: int) -> int:
    pause = _PAUSE.match(text, place)
    return pause.end() if pause else place
