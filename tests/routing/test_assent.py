import pytest

from wince.routing.assent import Assent, assent_in

BARE = """Yes, do it|y|OK|go ahead!|sounds good, thanks|yeah let’s do that|LGTM 👍|please continue
|option 2|do 1, 2 and 5|c)
|the second one|go with B|Implement the plan.|try again|sure thing|Sí, hazlo|oui, vas-y|Ja, mach das bitte|да, давай
|好的，就这么做吧|はい、お願いします|네, 진행해 주세요|sim, pode fazer|ok great, ship it"""
ADDED = """yes, but keep the old name|go ahead and add a test too|Do it, without touching the schema|yes use postgres
|sí, pero con pruebas|好的，顺便加个测试|proceed with caution|option 2, but keep the cache"""
OWN = """|thanks|ok thanks|no|don't do it|ok, rename x to y|yes, that worked. Bump the version|yes. now fix the typo
|continue statements are skipped in this loop|go mod tidy|yesterday's build failed|a test is failing|fix the login bug
|si falla, reintenta|do we log this?|2 tests fail|行号不对|okay so what does this do?|a.py is broken
|1. rename x 2. commit|e.g. add a flag|1.5 should be the default|fix this: undefined name x"""


@pytest.mark.parametrize(("texts", "kind"), [(BARE, Assent.BARE), (ADDED, Assent.WITH_ADDITION), (OWN, Assent.NONE)])
def test_kinds_of_reply(texts, kind):
    assert [text for text in texts.split("|") if assent_in(text) is not kind] == []
