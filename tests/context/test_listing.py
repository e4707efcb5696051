"""Which files of a repository are known, and which never are."""

import os
import shutil
import subprocess

import pytest

from backlog_squad.context.code import listing
from backlog_squad.context.repository import Repository
from backlog_squad.core.errors import UsageError

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
IGNORING = {
    ".gitignore": "# output\r\n*.log\r\n!keep.log\r\n/dist\r\n[Bb]uild/\r\napi/local.go\r\n!\r\n",
    "api/.gitignore": "gen/\n!debug.log\n",
    **dict.fromkeys(
        ["a.log", "dist/a.js", "api/Build/a.go", "api/gen/a.go", "api/local.go", "api/a.log"], ""
    ),
    **dict.fromkeys(["api/debug.log", "api/dist/b.js", "api/préstamo.go", "gen/b.go", "keep.log"], ""),
}
UNIGNORED = ["api/debug.log", "api/dist/b.js", "api/préstamo.go", "gen/b.go", "keep.log"]


def git(root, *arguments):
    subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True)


def test_a_plain_folder_follows_its_gitignore_files(mapped):
    assert mapped(IGNORING).files == UNIGNORED


@needs_git
@pytest.mark.parametrize("installed", [True, False])
def test_a_checkout_and_its_sub_folder_do_too(folder, monkeypatch, installed):
    git(root := folder(IGNORING), "init")
    if not installed:
        monkeypatch.setenv("PATH", "")
    assert Repository(root).files == UNIGNORED
    assert Repository(root / "api").files == ["debug.log", "dist/b.js", "préstamo.go"]


@needs_git
def test_a_tracked_file_counts_though_ignored_and_a_deleted_one_does_not(folder):
    git(root := folder({".gitignore": "lib/", "lib/a.rb": "", "lib/b.rb": "", "gone.rb": ""}), "init")
    git(root, "add", "-f", "lib/a.rb", "gone.rb")
    (root / "gone.rb").unlink()
    assert Repository(root).files == ["lib/a.rb"]


@needs_git
@pytest.mark.parametrize("checkouts", [["web"], ["web", "."]])
def test_a_checkout_inside_the_folder_is_listed_by_its_own_rules(folder, checkouts):
    root = folder({"main.go": "", "web/app.ts": "", "web/mine.ts": ""})
    for each in checkouts:
        git(root / each, "init")
    folder({"web/.git/info/exclude": "mine.ts"})
    assert Repository(root).files == ["main.go", "web/app.ts"]


@needs_git
def test_a_checkouts_config_runs_nothing(folder, tmp_path):
    git(root := folder({"main.go": ""}), "init")
    git(root, "add", ".")
    git(root, "config", "core.fsmonitor", f"touch '{tmp_path}/ran'; false")
    assert Repository(root).files == ["main.go"]
    assert not (tmp_path / "ran").exists()
    git(root, "ls-files", "--others")
    assert (tmp_path / "ran").exists()


@needs_git
def test_git_gets_no_key(folder, tmp_path, monkeypatch):
    git(root := folder({"main.go": ""}), "init")
    (wrapper := tmp_path / "git").write_text(
        f'#!/bin/sh\nenv > "{tmp_path}/seen"\n{shutil.which("git")} "$@"'
    )
    wrapper.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("AZURE_PAT", "hunter2")
    assert Repository(root).files == ["main.go"]
    assert "hunter2" not in (tmp_path / "seen").read_text()


def test_secrets_are_left_out_and_code_about_them_is_not(mapped):
    secret = [".env", "prod.env", "a/.env.local", "id_rsa", "tls.key", "credentials.json", "passwords.txt"]
    secret += ["secrets.py", "secrets/db.go", "prod.env.js", ".aws/config", "node_modules/a/index.js"]
    ordinary = [".github/workflows/ci.yml", "credentials_service.ts", "password-reset/form.html"]
    ordinary += ["password_reset.go"]
    assert mapped(dict.fromkeys(secret + ordinary, "")).files == ordinary


@pytest.mark.parametrize("tracked", [False, pytest.param(True, marks=needs_git)])
def test_no_link_or_pipe_is_followed(folder, tmp_path, tracked):
    root = folder({"main.go": "", ".env": "", "moved/payroll.go": ""})
    if tracked:
        git(root, "init")
        git(root, "add", "moved")
    (root / "moved").rename(tmp_path / "outside")
    (root / "moved").symlink_to(tmp_path / "outside")
    (root / "link.go").symlink_to(tmp_path / "outside" / "payroll.go")
    (root / "settings.go").symlink_to(root / ".env")
    os.mkfifo(root / "pipe.go")
    assert Repository(root).files == ["main.go"]


def test_a_file_with_a_private_key_or_no_text_declares_nothing(mapped):
    code = "type Loan struct {\n\tID string\n}\n"
    found = mapped({"a.go": code + "// -----BEGIN RSA PRIVATE KEY-----", "b.go": code + "\0", "c.go": code})
    assert [passage.source for passage in found.about(["loan"], 1000)] == ["c.go"]


def test_a_missing_empty_or_oversized_folder_is_refused(folder, tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="is not a folder"):
        Repository(tmp_path / "nowhere")
    with pytest.raises(UsageError, match="has no files"):
        Repository(folder({".env": ""}))
    monkeypatch.setattr(listing, "FILE_LIMIT", 3)
    with pytest.raises(UsageError, match="over 3 files"):
        Repository(folder({f"{n}.go": "" for n in range(4)}))
