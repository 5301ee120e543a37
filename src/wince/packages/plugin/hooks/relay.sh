# Leads from the plugin's hooks to Wince. A launcher that finds it replaces this shell.
wince_plugin=1
w=${WINCE_HOME:-$HOME/.wince}
if [ -r "$w/hook" ]; then . "$w/hook"; fi

# The launcher is missing or stale. That is mended, or told, once a session.
[ "$1" = start ] || exit 0
if wince launcher </dev/null >/dev/null 2>&1 && [ -r "$w/hook" ]; then . "$w/hook"; fi
cat <<'JSON'
{
  "systemMessage": "Wince's plugin is on, but Wince itself was not found, so no call is judged. Ask the agent to install Wince, or run `wince init` if you have it.",
  "hookSpecificOutput": {
    "hookEventName": "SessionStart",
    "additionalContext": "The Wince plugin is enabled, but the wince program was not found, so no call is judged. If the user wants Wince, follow the install-wince skill."
  }
}
JSON
