"""Finds the user's explicit go-ahead in a message, or its taking back. What is not plain is left to the model."""

import re
import unicodedata
from enum import Enum, auto


class Word(Enum):
    GO = auto()
    WAIT = auto()
    NEITHER = auto()


_IT = r"(?:it|that|this|them|those|these|both|all of (?:it|them|that)|everything)"
_WORK = r"(?:the|that|this|your|those|these) (?:\w+ )?(?:plan|proposal|changes?|fix(?:es)?|edits?|patch|refactor\w*)"
_ORDERS = "|".join(
    (
        r"implement(?: (?!(?:is|was|means|meant|sounds|seems|has|does)\b).+)?",
        r"(?:go(?: right)? ahead|proceed)(?: (?:with|and|on) .+)?",
        r"(?:start|begin) (?:implementing|(?:on |with )?the implementation|coding|building|editing)(?: .+)?",
        rf"(?:do|build|fix|apply|code|ship|go for) {_IT}|(?:do|build|make|apply|execute|carry out) {_WORK}",
        r"make it (?:so|happen)|write the code|go(?: go)*|(?:plan (?:is )?|i )?approved?(?: the plan| it)?",
        r"(?:have )?(?:my|the|a) (?:go ahead|green light|approval)(?: to .+)?|green light|good to go",
        r"(?:hazlo|hágalo|hagámoslo|adelante|procede|implem[eé]nt[ae](?:lo|la)?)(?: .+)?",
        r"(?:fa[çz]a? isso|pode (?:fazer|implementar|seguir)|v[áa] em frente|manda ver|prossiga)(?: .+)?",
        r"(?:vas y|allez y|fai(?:s|tes) (?:le|ça)|impl[ée]mente[z]?|fallo|procedi|vai pure)(?: .+)?",
        r"mach(?:e|'s|s)? (?:das|es)(?: so)?|leg los|setze? .{2,40} um|implementier(?:e|en sie)?(?: .+)?",
        r"doe (?:het|maar)",
        r"(?:реализуй|внедряй|имплементируй|приступай|действуй)(?:те)?(?: .+)?|с?делай(?:те)?(?: это| так)?|з?роби це",
        r"zrób to|zaimplementuj(?: .+)?",
        r"(?:请|請|那|就|现在|好的?)*(?:开始|開始|去)?(?:实现|實現|实施|动手|動手|做|改|执行)(?:它|一下|这个\w{0,6})?吧?",
        r"\w*(?:実装|進め|やっ)し?て(?:ください|下さい|くれ)?|(?:\w+ )*(?:구현|진행) ?(?:해 ?주세요|해 ?줘|하세요|해)",
    )
)
_YES = (
    r"yes+|yeah?|yep|yup|y|sure|ok(?:ay)?|absolutely|of course|agreed|lgtm|(?:that )?(?:sounds|looks) (?:good|great)"
    r"(?: to me)?|please do|do so|oui|d'accord|s[ií]|sim|vale|dale|claro|ja|да|давай|так|tak|はい|好的?|可以|是的|네"
)
_OPENERS = (
    rf"{_YES}|please|pls|plz|now|so|just|all ?right|great|good|perfect|cool|fine|thanks|let'?s|let us|then|and|also"
    r"|but|you(?: can| may| should| are free to|'re)?|feel free to|i(?: want| need|'d like| would like) you to|time to"
    r"|por favor|bitte|пожалуйста|теперь|ahora|maintenant|jetzt|agora|bon|bueno"
)
_CLOSERS = (
    r"please|pls|now|then|already|thanks|thank you|for me|right away|asap|anyway|too|again|properly|bitte|por favor"
    r"|пожалуйста|(?:as|like|the way) (?:you |we )?\w+(?: it)?|(?:that|this|your) way|(?:in|with|using|without) .+"
)
_ORDER = re.compile(rf"(?:(?:{_OPENERS}) )*(?:{_ORDERS})(?: (?:{_CLOSERS}))*")
_AGREEMENT = re.compile(rf"(?:{_YES})(?: (?:{_YES}|please|thanks|bitte|por favor))*")
_RUN_ON = re.compile(r"^(?!.*\b(?:to|said|says?|wrote)\b please).* (?=please (?:go ahead|implement|do it|build it))")
_NOT = (
    r"not|no|never|nothing|none|neither|cannot|dont|\w+n't|nunca|nada|não|nao|ne|pas|rien|non|nicht|nichts|kein\w*"
    r"|niet|не|нет|ничего|nie"
)
_NEGATED = re.compile(rf"^(?:(?!\b(?:with|without|using|so|that|which)\b).)*?\b(?:{_NOT})\b|不|别|別|ないで|지 ?마")
_CONDITION = re.compile(
    r"\b(?:if|unless|once|when(?:ever)?|after(?:wards)?|before|until|as soon as|provided|assuming|suppose|imagine"
    r"|later|tomorrow|eventually|someday|next (?:week|month|sprint|time)|maybe|perhaps|might|whether|in your head"
    r"|hypothetically|cuando|después|mañana|quand|après|demain|wenn|falls|später|morgen|если|когда|потом|завтра"
    r"|quando|depois)\b|\bsi \w|如果|以后|等|たら|後で"
)
_WORKINGS = re.compile(r"(?<=implement )an? [\w ]{1,40} (?:that|which) [^,;]*")
"""A condition in "a check that fails when…" belongs to the work, and not to the order."""
_ONLY_TALK = re.compile(
    r"\b(?:explain|describe|summari[sz]e|outline|tell|show|list|read|look|investigate|review|analy[sz]e|research|think"
    r"|explore|check|search|compare|propose|suggest|sketch|walk|ask|answer|run|commit|push|(?:a|with the) (?:\w+ )?"
    r"(?:explanation|review|analysis|investigation)|(?:and|to|i) plan|(?:write|draft|make|draw)(?: up| you)? a plan)\b"
)
_CHANGING = (
    r"implement\w*|chang\w+|edit\w*|modify\w*|touch\w*|writ\w+|cod(?:e|ing)|build|apply|fix|add|refactor|renam\w+"
    r"|updat\w+|remov\w+|delet\w+|creat\w+|replac\w+|switch|mov\w+|rewrit\w+|migrat\w+|patch|extract|convert|split"
)
_OFFER = re.compile(
    r"\b(?:shall i|should i|may i|can i|want me to|like me to|ok(?:ay)? (?:to|if)|ready (?:to|for me)|sounds? good"
    r"|go ahead|proceed|i (?:can|could|will|propose|suggest|plan)|i'll|i'd|quieres que|soll ich|veux.tu que)\b"
)
_ANYTHING = (
    rf"(?:{_IT}|anything|any (?:\w+ )?(?:code|files?|changes|edits)|(?:the )?code|files|changes|a thing|{_WORK})"
)
_WAIT = re.compile(
    rf"(?:(?:{_OPENERS}|actually|no|oh|hm+|sorry) )*(?:"
    r"no+|nope|nah|stop(?: (?:that|it|editing|there|working|everything|implementing.*))?"
    r"|wait(?: (?:a \w+|for .+|until .+))?"
    r"|hold (?:on|off|that).*|hang on|pause|cancel(?: that| it)?|abort|never ?mind.*"
    r"|(?:scratch|forget|disregard|ignore) (?:that|it|what i said|my (?:last|previous) .+)"
    r"|i take (?:that|it) back|(?:i(?:'ve)? )?changed my mind"
    r"|on second thoughts?.*|not (?:just )?(?:yet|now|so fast)|just kidding|(?:do not|don'?t)(?: yet)?"
    r"|(?:plan|read) only|(?:change|touch|edit) nothing.*"
    r"|no (?:more |code |further )?(?:code|changes|edits|implementation|coding)(?: until .+)?"
    r"|(?:just|only) (?:plan|discuss|explain|talk|brainstorm).*|(?:discuss|plan|talk).* first"
    r"|нет|стоп|подожди|отмена|nein|warte|stopp|non|attends|arrête|espera|para|não|(?:todavía|aún) no|noch nicht"
    r"|pas encore|пока (?:нет|не надо)|等等|先?不要|待って)"
    rf"(?: (?:please|for now|yet))*"
)
_BAN = re.compile(
    rf"\b(?:not|never|dont|\w+n't|without|before you)\b(?: \w+){{0,4}}? (?:go ahead|proceed|(?:start|begin)(?= yet|$)"
    rf"|implement\w*(?= yet| now|$)|(?:{_CHANGING}|do|mak\w+) {_ANYTHING}(?= yet| now| for now| until| before| just|$)"
    r"|(?:implement|start|build).* yet)\b|\bno lo (?:hagas|implementes)"
    r"|\bне (?:делай|реализуй|надо|приступай)|(?:不要|别)(?:实现|做|改)"
)
_STEERS = re.compile(r"(?:\w+ )?(?:no+|nope|nah|wait|hang on|hold on|нет|nein|non|não)(?: please)?")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|«[^»]*»|„[^“]*“|「[^」]*」|`[^`]*`|(?<!\w)'.*?'(?!\w)|^>.*")
_REPORTED = re.compile(
    r"\b(?:says?|said|wrote|writes|reads|told|tells|asked|asks|wants|commented|quote|according to|pasted?|e-?mail"
    r"|ticket|comment|message|todo|fixme|here(?:'s| is| are))\b"
    r"[^.!?]{0,40}[:,]"
)
_CLAUSE_END = re.compile(
    r"[,;:()，、；]| [-–—]+ |[—–]| (?=but |pero |mais |aber |но )| (?=and (?:then )?(?:go ahead|impl))"
)
_GOVERNS = re.compile(r"(?:\bnot|n't|never|\bto|\bis|\bwill)(?: \w+)?$|\b(?:how|what|why|would|could|should|who)\b")
"""No order follows these: "Do not, ever, implement it", "Say how you would design and implement it"."""
_REASSURES = re.compile(
    r"not yet|(?:not|n't|no need to) (?:ask|wait|worry|hesitate|mind)|nothing to add|^why not$"
    r"|is (?:fine|good|great|right|ok)"
)


def word_in(message: str, proposal: str = "") -> Word:
    """`proposal` is what the agent had just said. The last plain word of the message counts."""
    word, is_reported = Word.NEITHER, False
    sentences = re.findall(r".+?(?:[.!?]+(?= |$)|[。！？]|$)", _QUOTED.sub(" it ", _plain(message)))
    for number, sentence in enumerate(sentences):
        is_reported = is_reported or bool(_REPORTED.search(re.sub(r"\b(?:i|as you|as we) said", "", sentence)))
        is_order = not (
            is_reported or re.search(r"[?¿]|[吗か]\W*$", sentence) or _CONDITION.search(_WORKINGS.sub("", sentence))
        )
        is_governed, before = False, ""
        if word is Word.GO and re.match(r" ?(?:what|should|is|do you|thoughts|or)\b.*\?", sentence):
            word = Word.NEITHER  # what came before was put up for an opinion
        for place, clause in enumerate(_clauses(sentence)):
            is_governed = is_governed or (clause.startswith("and ") and bool(re.search(rf"\b(?:{_NOT})\b", before)))
            if not is_reported and (_WAIT.fullmatch(clause) or _BAN.search(clause)):
                word = Word.WAIT
            elif _is_order(clause, proposal) or (number == place == 0 and _accepts(clause, proposal)):
                word = Word.GO if is_order and not is_governed else word
            elif word is Word.GO and re.match(r"(?:but )?(?:first|only|before|after)\b.*", clause) and _defers(clause):
                word = Word.NEITHER
            is_governed, before = is_governed or bool(_GOVERNS.search(_REASSURES.sub("", clause))), clause
    return word


def withdraws(message: str) -> bool:
    """Whether it calls off work that is under way. "No", and "wait, use tabs", only steer it."""
    if word_in(message) is not Word.WAIT:
        return False
    clauses = [clause for part in re.split(r"[.!?] ", _plain(message)) for clause in _clauses(part)]
    calls_off = [one for one in clauses if _WAIT.fullmatch(one) or _BAN.search(one)]
    return any(not _STEERS.fullmatch(one) for one in calls_off)


def has_reservation(message: str) -> bool:
    doubt = r"actually|instead|rather|first|forget|skip|drop|cancel|stop|wait|hold|undo|revert|hm+"
    return bool(re.search(rf"\b(?:{_NOT}|{doubt})\b", _plain(message)) or _CONDITION.search(_plain(message)))


def _clauses(sentence: str) -> list[str]:
    parts = (" ".join(re.findall(r"[\w'./+#]*\w", part[:1000])) for part in _CLAUSE_END.split(sentence))
    return list(filter(None, parts))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("‘", "'")
    return " ".join(re.sub(r"(?<=\w)-(?=\w)", " ", text).split())


def _defers(clause: str) -> bool:
    return bool(_CONDITION.search(clause) or _ONLY_TALK.search(clause))


def _is_order(clause: str, proposal: str) -> bool:
    clause = clause[:400]
    if _NEGATED.search(clause) or not (_ORDER.fullmatch(clause) or _ORDER.fullmatch(_RUN_ON.sub("", clause))):
        return False
    if re.search(rf"\b(?:{_CHANGING})\b", re.sub(r"(?:read|explain|review|look at|check) .*|write.* plan", "", clause)):
        return True
    # "Go ahead and explain", or "go ahead" after "Shall I explain?"
    return not _ONLY_TALK.search(clause) and not _offers_only_talk(proposal)


def _last_question(proposal: str) -> str:
    return next(reversed(re.findall(r"[^.!?]*\?", _plain(proposal))), "")


def _offers_only_talk(proposal: str) -> bool:
    question = _last_question(proposal)
    talk = _ONLY_TALK.search(question)
    return bool(talk and not re.search(rf"\b(?:{_CHANGING})\b", question[: talk.start()]))


def _accepts(clause: str, proposal: str) -> bool:
    """A yes counts after an offer to change something, and not after any other question."""
    offer = _last_question(proposal) or _plain(proposal)
    if not (_AGREEMENT.fullmatch(clause) and _OFFER.search(offer)) or _offers_only_talk(proposal):
        return False
    changes = re.search(rf"\b(?:{_CHANGING}|go ahead|proceed|do (?:it|that|this)|make th\w+)\b", _plain(proposal))
    return bool(changes) and not re.search(r"\b(?:or|wait|stop|leave|keep|skip|hold)\b", _last_question(proposal))
