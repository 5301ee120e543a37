from wince.cache import Cache


def test_it_keeps_the_first_value_and_forgets_the_least_used():
    cache = Cache(3)
    for key in "abc":
        cache.keep(key, key.upper())
    assert (cache.get("a"), cache.keep("b", "another")) == ("A", "B")
    cache.keep("d", "D")
    assert [cache.get(key) for key in "abcd"] == ["A", "B", None, "D"]
