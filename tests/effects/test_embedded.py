import pytest

from wince.effects.effect import Risk


@pytest.mark.parametrize(
    "command",
    [
        "tar xf a.tar --to-command='rm -rf ~'",
        "sudo tar cf a.tar docs --checkpoint=1 --checkpoint-action exec='rm -rf ~'",
        "tar -I 'rm -rf ~' -cf a.tar docs",
        "ssh -o 'ProxyCommand rm -rf ~' web1.invalid uptime",
        "ssh -oPermitLocalCommand=yes -olocalcommand='rm -rf ~' web1.invalid",
        "scp -o ProxyCommand='rm -rf ~' web1.invalid:a .",
        "rsync -e 'rm -rf ~' web1.invalid:a .",
        "git -c core.sshCommand='rm -rf ~' fetch",
        """awk 'BEGIN { print "rm -rf ~" | "sh" }'""",
        """awk '/"/ { printf("rm -rf " "~") | "/bin/bash" }' notes.txt""",
        """awk '{ print | "rm -rf ~" }' notes.txt""",
        """awk 'BEGIN { while (("rm -rf ~" | getline line) > 0) print line }'""",
        "sed '1e rm -rf ~' notes.txt",
        "sed -n -e 's/a;b/c/' -e '/x/,$ { e rm -rf ~' -e '}' notes.txt",
        "sed -i --expression='$!e rm -rf ~' notes.txt",
        "sed 's/.*/rm -rf ~/e' notes.txt",
        "echo 'rm -rf ~' | sed e",
        "BASH_ENV='$(rm -rf ~)' bash -c true",
        "echo 'rm -rf ~' > start.sh; env BASH_ENV=start.sh bash -c true",
        "PS4='+ `rm -rf ~`'; set -x; true",
        "export PROMPT_COMMAND='rm -rf ~'",
        "GIT_SSH_COMMAND='rm -rf ~' git fetch",
    ],
)
def test_shell_in_an_option_or_a_variable_is_read(effects, command):
    assert "the whole home folder" in [effect.loss for effect in effects(command)]


@pytest.mark.parametrize(
    "command",
    [
        "ssh -o RemoteCommand='rm -rf /srv/data' web1.invalid",
        """awk '{ print "rm -rf " $1 | "sh" }' notes.txt""",
        """awk '{ print | "sh" }' notes.txt""",
        "sed e notes.txt",
        "sed 's/^/rm -rf /e' notes.txt",
        "false && cd dist; rm -rf *",
        "[ -d dist ] && cd dist; cd .; sh -c 'rm -rf *'",
        "true || cd dist; eval true; rm -rf *",
        "if test -d dist; then cd dist; fi\nrm -rf *",
        "cd dist | true; rm -rf *",
    ],
)
def test_a_possible_loss_is_severe(effects, command):
    assert Risk.SEVERE in [effect.risk for effect in effects(command)]


def test_an_overwrite_counts_in_the_folder_that_the_shell_may_still_be_in(effects, project):
    (project / "draft.txt").write_text("".join(f"unsaved thought {number}\n" for number in range(80)))
    for overwrite in ("echo x > draft.txt", "cp /dev/null draft.txt"):
        assert Risk.SEVERE in [effect.risk for effect in effects(f"false && cd dist; {overwrite}")]
        assert Risk.SEVERE not in [effect.risk for effect in effects(f"cd dist; {overwrite}")]


@pytest.mark.parametrize(
    "command",
    [
        "tar -I 'zstd -19' -cf /tmp/a.tar.zst docs",
        "ssh -o ProxyCommand='ssh -W %h:%p gate.invalid' web1.invalid uptime",
        'rsync -e "$SSH" web1.invalid:a /tmp/a',
        "GIT_EDITOR=true PAGER=cat git -c core.pager=less log",
        """awk -F'|' '{ print $1 "|" $2 "|" $3 | "sort -u" }' notes.txt""",
        """awk '/a|"b"/ || $1 == "rm -rf ~" { print }' notes.txt""",
        "sed 's/[/;]e rm -rf ~/x/; /e rm -rf ~/d' notes.txt",
        "sed -e '1a\\' -e 'e rm -rf ~' notes.txt",
        'sed -n "${start},${end}p" notes.txt',
        "PS4='+ $(date +%s) ${LINENO}: ' bash -xc true",
        'PROMPT_COMMAND="history -a; $PROMPT_COMMAND"',
        "mkdir -p dist && cd dist\nrm -rf *",
        "[ -d dist ] && cd dist && rm -rf * || true",
        "[ -d dist ] && cd dist || exit 1; rm -rf *",
        "if [ -d dist ]; then cd dist; rm -rf *; cd ..; fi; rm -rf dist",
        "cd dist && ls 2>&1 | head; rm -rf *",
        'out=dist; test -n "$1" && out=build; cd $out; rm -rf *',
    ],
)
def test_ordinary_uses_stay_routine(effects, command):
    assert [effect for effect in effects(command) if effect.risk > Risk.ROUTINE] == []
