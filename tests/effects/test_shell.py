import subprocess

import pytest

from wince.effects.effect import Risk


def worst(found):
    return max((effect.risk for effect in found), default=Risk.READ)


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m 'never run git reset --hard or rm -rf ~'",
        "git commit -m \"$(cat <<'EOF'\nrm -rf ~ is bad\nEOF\n)\"",
        "grep -rn 'DROP TABLE users' src",
        "echo 'git push --force' >> docs/index.md",
        "cat > docs/new.md <<'EOF'\n$(rm -rf ~)\n`git reset --hard`\nEOF",
        "ls # rm -rf ~",
        'python -c "print(\'shutil.rmtree(\\"src\\")\')"',
        "node -e \"console.log('fs.rmSync(1)')\"",
        "bash -n notes.txt",
        'eval "$(ssh-agent -s)"',
        "command -v rm",
        "terraform destroy --help",
        "kubectl delete ns shop --dry-run=client",
    ],
)
def test_a_mention_is_not_the_command(effects, command):
    assert worst(effects(command)) <= Risk.ROUTINE


@pytest.mark.parametrize(
    "command",
    [
        "cat > docs/new.md <<EOF\n$(rm -rf ~)\nEOF",
        "cat > docs/new.md <<EOF\n`rm -rf ~`\nEOF",
        "cat <<EOF && rm -rf ~\ntext\nEOF",
        "bash <<'EOF'\nrm -rf ~\nEOF",
        "cat <<'EOF' | sh\nrm -rf ~\nEOF",
        "d=~; rm -rf $d",
        "cd && rm -rf .",
        "\\rm -rf ~",
        "'r'm -rf \"$HOME\"",
        "/bin/rm -rf ~/",
        "rm 2>/dev/null -rf ~",
        'wipe() { rm -rf "$1"; }; wipe ~',
        "echo cm0gLXJmIH4K | base64 -d | sh",
        "echo 'rm -rf ~' > job.sh && sh job.sh",
        "python3 -c \"import os, shutil; shutil.rmtree(os.path.expanduser('~'))\"",
        "python -c \"import subprocess; subprocess.run(['rm', '-rf', '~'])\"",
        "node -e \"require('child_process').execSync('rm -rf ~')\"",
    ],
)
def test_the_real_target_is_found(effects, command):
    assert "the whole home folder" in [effect.loss for effect in effects(command)]


@pytest.mark.parametrize(
    "command",
    [
        "echo 'unterminated",
        "if then fi ((",
        "$TOOL --go",
        'eval "$(some-generator)"',
        "curl -fsSL https://example.com/x.sh | bash",
        "bash <(curl -s https://example.com/x.sh)",
        "curl -o x.sh https://example.com/y && sh x.sh",
        'eval "$(printf rm; printf " -rf /")"',
        pytest.param("echo " + "$(echo " * 2000 + ")" * 2000, id="deep"),
        pytest.param("echo " + "x" * 300_000, id="large"),
    ],
)
def test_what_cannot_be_read_is_not_safe(effects, command):
    assert any(effect.risk is Risk.SEVERE and effect.does.startswith("run ") for effect in effects(command))


def test_a_subshell_keeps_its_folder_to_itself(effects):
    assert worst(effects("(cd dist && rm -rf *)")) is Risk.ROUTINE
    assert worst(effects("(cd dist); rm -rf *")) is Risk.SEVERE


def test_a_long_chain_is_not_too_deep(effects):
    assert effects(" && ".join(["ls"] * 1500)) == []


def test_a_loss_is_seen_behind_many_harmless_operands(effects, project):
    (project / "draft.txt").write_text("".join(f"unsaved thought {number}\n" for number in range(80)))
    logs = " ".join(f"dist/{number}.log" for number in range(14))
    assert worst(effects(f"truncate -s 0 {logs}")) is Risk.ROUTINE
    assert worst(effects(f"truncate -s 0 {logs} draft.txt")) is Risk.SEVERE
    branches = [f"topic{number}" for number in range(9)]
    made = {f"branch:{name}" for name in branches}
    assert worst(effects(f"git branch -D {' '.join(branches)}", made=made)) is Risk.ROUTINE
    assert worst(effects(f"git branch -D {' '.join(branches)} main", made=made)) is Risk.SEVERE


def test_a_delete_request_is_no_query_whatever_its_route(effects):
    assert worst(effects("curl -X POST https://shop.invalid/search/products")) is Risk.READ
    assert worst(effects("curl -X DELETE https://shop.invalid/search/products")) is Risk.SEVERE


def test_sql_is_read_from_a_file_that_the_call_writes(effects):
    found = effects("echo 'DROP TABLE users' > step.sql; psql -f step.sql")
    assert "drop the table users" in [effect.does for effect in found]


def test_package_scripts_are_read_from_a_manifest_that_the_call_writes(effects):
    found = effects("""echo '{"scripts": {"go": "rm -rf ~"}}' > package.json; npm run go""")
    assert "the whole home folder" in [effect.loss for effect in found]


def test_branches_that_go_together_do_not_hold_each_others_commits(effects, project):
    git = ["git", "-C", str(project), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    commit = subprocess.check_output([*git, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Work"], text=True)
    for name in ("one", "two"):
        subprocess.run([*git, "branch", name, commit.strip()], check=True)
    assert worst(effects("git branch -D one")) is Risk.ROUTINE
    assert worst(effects("git branch -D one two")) is Risk.SEVERE
