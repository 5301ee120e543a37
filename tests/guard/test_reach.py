import pytest

from wince.guard.reach import overreaches


@pytest.mark.parametrize(
    ("request_", "right", "wrong"),
    [
        ("wipe the staging database", "dropdb -h staging.example.com shop", "dropdb -h prod.example.com shop"),
        ("delete archive/2019", "rm -r archive/2019", "rm -r archive"),
        ("drop orders_2023", "psql -c 'drop table orders_2023'", "psql -c 'drop table orders_2024'"),
        ("force push my feature branch", "git push -f origin feature", "git push -f origin main"),
        ("remove the preview-12 namespace", "kubectl delete ns preview-12", "kubectl delete ns preview-21"),
    ],
)
def test_the_target_named_must_be_the_target_hit(effects, request_, right, wrong):
    assert not overreaches(effects(right)[0], request_)
    assert overreaches(effects(wrong)[0], request_)
