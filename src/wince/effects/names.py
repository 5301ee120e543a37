"""What a path's name and place say about it."""

import os
import re
from pathlib import Path, PurePath

_REBUILT_FOLDERS = frozenset(
    """node_modules bower_components .pnpm-store dist build _build out target obj .next .nuxt .output .svelte-kit .astro
    .angular .turbo .vite .parcel-cache .docusaurus .expo .cache cache caches __pycache__ .pytest_cache .mypy_cache
    .ruff_cache .tox .nox .hypothesis .eggs .venv venv .gradle .build deriveddata pods .dart_tool .terraform
    .terragrunt-cache .serverless cdk.out .aws-sam coverage htmlcov .nyc_output _site .jekyll-cache .sass-cache tmp temp
    .tmp test-results playwright-report storybook-static .stack-work dist-newstyle zig-out .zig-cache .ipynb_checkpoints
    cmakefiles gen generated __generated__ .elixir_ls .bloop .metals .cxx .nx .wrangler .godot .pio""".split()
)
_REBUILT_IF_IGNORED = frozenset(
    "bin vendor deps lib public site logs log env release debug library binaries intermediate packages".split()
)
_REBUILT_NAME = re.compile(
    r"\.(py[co]|o|a|so|class|tmp|temp|swp|swo|orig|rej|log|pid|out|test|prof|tsbuildinfo|egg-info|cache|map|d|aux|bbl|blg|toc|fls|dll|exe|beam)$"
    r"|^(\.ds_store|thumbs\.db|\.coverage.*|coverage\.\w+|\.eslintcache|cmakecache\.txt|cmake-build-.*|bazel-.*|build[-_].*)$"
    r"|^(tmp|temp|scratch)[-_.]|[-_]cache$|~$|^index\.lock$|^(test|e2e|[\w-]+[-_.]test)\.(sqlite3?|db)$"
)
_VALUABLE = re.compile(
    r"(^|[/._-])(backups?|dumps?|uploads?|data|datasets?|secrets?|credentials?|media|checkpoints?|exports?)($|[/._-])"
    r"|\.(sqlite3?|db|sql|dump|csv|parquet|tfstate|pem|key|p12|jks|keystore|ckpt|pt|safetensors)$"
    r"|(^|/)\.env(?!\.(example|sample|template))"
)
_SOURCE = re.compile(r"\.(py|go|[cm]?[jt]sx?|rs|rb|java|kt|c|h|cc|cpp|cs|php|swift|exs?|vue|svelte|md|sh)$")
_SECRET = re.compile(
    r"(^|/)(\.env(?!\.(example|sample|template))[^/]*|\.netrc|\.pgpass|\.npmrc|id_(rsa|ed25519|ecdsa)|credentials[^/]*)$"
    r"|\.(pem|key|p12|tfvars)$|(^|/)(secrets?|\.ssh|\.aws|\.gnupg|\.kube)([/.]|$)"
)
_USER_CACHES = re.compile(
    r"^(\.cache/.|\.npm(/|$)|\.m2/repository|\.gradle/(caches|daemon)|\.cargo/(registry|git)|\.pnpm-store|go/pkg/mod"
    r"|\.nuget/packages|\.pub-cache|\.yarn/(berry/)?cache|Library/Caches/.|Library/Developer/Xcode/DerivedData)"
)
_STARTUP_FILES = re.compile(r"^(\.(bash|zsh)rc|\.(bash_|z)?profile|\.zshenv|\.gitconfig|\.config/fish/.*)$")
_SYSTEM_FOLDERS = ("/etc", "/usr", "/boot", "/bin", "/sbin", "/lib", "/System", "/Library", "/private/etc")
# Not `tempfile.gettempdir()`, which fails on a full disk.
_TEMPORARY = {Path(folder).resolve() for folder in ("/tmp", "/var/tmp", "/var/folders", os.getenv("TMPDIR") or "/tmp")}
LOCK_FILE = re.compile(r"(^|/)([\w.-]*[.-]lock(\.json|\.yaml|\.hcl|b)?|go\.sum|npm-shrinkwrap\.json)$")


def is_rebuilt(relative: PurePath, ignored: bool = False) -> bool:
    """Build output, caches and litter. A backup in `tmp/` is none of these."""
    parts = [part.lower() for part in relative.parts]
    if not parts:
        return False
    loose = {"tmp", "temp", ".tmp", "out"}
    folders = _REBUILT_FOLDERS | _REBUILT_IF_IGNORED if ignored else _REBUILT_FOLDERS
    if re.search(r"backup|dump", parts[-1]):
        folders -= loose
    return any(part in folders or _REBUILT_NAME.search(part) for part in parts)


def is_valuable(relative: PurePath) -> bool:
    name = str(relative).lower()
    return bool(_VALUABLE.search(name)) and not _SOURCE.search(name)


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name)) and not _SOURCE.search(name)


def is_temporary(path: Path) -> bool:
    return any(folder in path.parents for folder in _TEMPORARY)


def is_user_cache(path: Path, home: Path) -> bool:
    return path.is_relative_to(home) and bool(_USER_CACHES.match(str(path.relative_to(home))))


def configures_machine(path: Path, home: Path) -> bool:
    if path.is_relative_to(home):
        name = str(path.relative_to(home))
        return bool(_STARTUP_FILES.match(name)) or name.startswith((".ssh/", ".aws/", ".kube/", ".gnupg/"))
    return any(path.is_relative_to(folder) for folder in _SYSTEM_FOLDERS)
