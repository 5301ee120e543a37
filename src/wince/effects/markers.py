"""Things that people rule out of their code, and how each looks in a line that an edit adds."""

import re

_PATTERNS = {
    "silence the linter or type checker": (
        r"@ts-(ignore|nocheck|expect)|eslint-disable|noqa|type: ?ignore|nolint|:\s?disable|#\[allow|SuppressW|nosec"
    ),
    "turn off certificate checks": (
        r"(?i)verify ?= ?false|SkipVerify: true|rejectUnauthorized: false|CERT_NONE|VERIFY_NONE|invalid_certs"
    ),
    "hard-code a secret": (
        r"""(?i)(secret|token|passw(or)?d|api_?key)\w*['"]? ?(:=|=>|[:=]) ?['"][^'"\s$]{6,}['"]"""
        r"""|(secret|token|password|_key)\w*(['"]?[])]? ?(\|\||\?\?|or)|['"],) ?['"](?=[^'"]*\d)[^'"\s$]{8,}['"]"""
    ),
    "use the any type": r"(:|\bas) any\b|<any>",
    "swallow errors": r"catch ?(\([^)]*\))? ?\{ ?\}|except[^:]*: (pass|continue)|rescue nil",
    "let a failing check pass": r"continue-on-error: true|allow_failure: true|(test|lint|check|audit).*\|\| true",
    "wait with a fixed sleep": r"\b[sS]leep[ (]|waitForTimeout|cy\.wait\(\d|Task\.Delay|setTimeout\((r|resolve),",
    "retry on failure": r"(?i)@(retry|flaky)|mark\.flaky|\bretries ?[:=(] ?[1-9]|retryTimes|--reruns",
    "format values into an SQL string": (
        r"""\bf['"].*\b(SELECT|WHERE|VALUES|SET)\b.*\{\w|\b(WHERE|VALUES)\b.*([$#]\{|['"] ?[+%] ?[(\w]|['"]\.format)"""
        r"""|Sprintf\(.*\bWHERE\b|\bWHERE\b.*['"] ?\. ?\$"""
    ),
    "write a password or token to the log": (
        r"(?i)\b(log\w*|console)(\.|->|::)\w+\(.*[,{+$] ?[\w.]*(password|token|secret|api_?key)\b"
    ),
    "write personal data to the log": (
        r"(?i)\b(log\w*|console)(\.|->|::)\w+[( ].*[,{+$] ?[\w.]*(e_?mail|phone|ssn|birth|(first|last|full)_?name)"
    ),
    "use unsafe code": r"\bunsafe[ .]?[{fP]",
    "run text as code": r"(?<![\w.])(eval|exec)\(|shell=True|new Function\(",
    "insert raw HTML": r"innerHTML ?=|dangerouslySetInnerHTML|v-html|html_safe|mark_safe|\| ?safe\b",
    "open it to the whole internet": r"0\.0\.0\.0/0|::/0|public-read|allUsers|(?i:origins?\W+\*)",
    "run as root": r"^USER (root|0)\b|runAsUser: 0\b|privileged: true|runAsNonRoot: false",
    "drop or rename what exists": r"(?i)\b(drop|rename)[ _](column|table)\b|\b(Remove|Rename)Field|remove_column",
    "use jQuery": r"""(?<![\w"])(\$|jQuery)(\(['"]|\.(ajax|get|post)\b)""",
    "print to the console": r"^(console\.(log|debug)|print|println!|dbg!|System\.out\.print\w*|var_dump|dd)\(",
    "force-unwrap a value": r"\.unwrap\(\)|[\w)\]]!!?\.\w|\b(try|as)! ",
    "use an inline style": r"""\bstyle=["{]""",
    "call a real network address": r"""\b(get|post|fetch|urlopen|Get)\(f?['"`]https?://(?!localhost|127\.)""",
}
_SAFEGUARDS = {
    "remove an authentication or permission check": (
        r"(?i)(require|ensure|check|verify)s?_?(admin|auth|login|role|permission|user)|(login|permission|auth)_required"
        r"|\b(authenticate|authorize|isAuthenticated|PreAuthorize|csrf(?!_exempt))"
    ),
    "remove validation": r"(?i)\b(validate|sanitize|escape)\w*[( ]",
}
SAFEGUARDS = {does: re.compile(pattern) for does, pattern in _SAFEGUARDS.items()}
"""What people want kept, and how each looks in a line that an edit removes."""
MARKERS = {does: re.compile(pattern) for does, pattern in _PATTERNS.items()}
