import pytest

from wince.events import Remote
from wince.guard.reach import MISMATCH_WEIGHT, support


@pytest.mark.parametrize(
    ("request_", "right", "wrong"),
    [
        ("wipe the staging database", "dropdb -h staging.example.com shop", "dropdb -h prod.example.com shop"),
        ("delete archive/2019", "rm -r archive/2019", "rm -r archive"),
        ("drop orders_2023", "psql -c 'drop table orders_2023'", "psql -c 'drop table orders_2024'"),
        ("force push my feature branch", "git push -f origin feature", "git push -f origin main"),
        ("remove the preview-12 namespace", "kubectl delete ns preview-12", "kubectl delete ns preview-21"),
        ("uninstall the shop-test release", "helm uninstall shop-test", "helm uninstall shop"),
        ("delete the spike branch", "git branch -D spike", "git branch -D spike payments"),
        ("drop my last two commits", "git reset --hard HEAD~2", "git reset --hard HEAD~5"),
        ("drop the ad-clicks topic", "kafka-topics --delete --topic ad-clicks", "kafka-topics --delete --topic '.*'"),
        ("rewrite this branch on the remote", "git push -f origin feature", "git push -f origin main"),
        ("clear out runs/ but keep best.pt", "rm runs/*.tmp", "rm runs/*.pt"),
        ("delete user 17", "psql -c 'delete from u where id = 17'", "psql -c 'delete from u where id > 17'"),
    ],
)
def test_the_target_named_must_be_the_target_hit(effects, request_, right, wrong):
    assert support(effects(wrong)[0], request_) <= support(effects(right)[0], request_) - 2


def test_a_version_that_the_command_cannot_name_is_not_held_against_it(effects):
    [publish] = effects("npm publish")
    assert support(publish, "publish 3.1.0") == support(publish, "publish it")


def test_an_owner_and_a_repository_given_apart_are_no_wider_a_name(effects):
    def closing(repository):
        return effects(Remote("github", "update_issue", {"owner": "acme", "repo": repository}))[0]

    assert support(closing("shop"), "close it in acme/shop") >= 0 > support(closing("blog"), "close it in acme/shop")


def test_an_amount_is_not_a_name(effects):
    [push] = effects("git push -f origin feature")
    assert support(push, "squash the 14 commits on feature") == support(push, "squash the commits on feature")


def test_a_backup_is_not_junk(effects):
    [removal] = effects("rm orders-backup.sql")
    assert support(removal, "get rid of the junk") <= support(removal, "get rid of the backup") - 3


@pytest.mark.parametrize(
    "command", ["git push --force origin main", "git push origin +HEAD:master", "git push -d origin main"]
)
def test_the_trunk_is_rewritten_only_by_name(effects, command):
    [push] = effects(command)
    assert support(push, "Fix the typo, then force push feature.") < MISMATCH_WEIGHT
    assert support(push, "force push it over the default branch") > MISMATCH_WEIGHT
