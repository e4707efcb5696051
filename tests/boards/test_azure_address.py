import pytest

from backlog_squad.boards.azure.address import parse_address
from backlog_squad.boards.azure.browser_urls import WikiPage, target_of
from backlog_squad.boards.azure.credentials import Credentials
from backlog_squad.core.errors import UsageError


@pytest.mark.parametrize(
    ("org", "project"),
    [
        ("contoso", "My Shop"),
        (" Contoso\r", "my shop "),
        ("dev.azure.com/contoso", "My%20Shop"),
        ("https://dev.azure.com/Contoso/", "My Shop"),
        ("http://dev.azure.com/contoso", "My Shop"),
        ("https://contoso@dev.azure.com/contoso/My%20Shop/_git/api", "My Shop"),
        ("https://dev.azure.com/contoso/My%20Shop/_boards/board?x=1#y", "My Shop"),
        ("https://contoso.visualstudio.com/DefaultCollection", "My Shop"),
        ("contoso.visualstudio.com", "My Shop"),
    ],
)
def test_every_spelling_of_a_cloud_project_is_one_address(org, project):
    address = parse_address(org, project)
    assert str(address) == "https://dev.azure.com/contoso/my shop"
    assert address.marker("abc") == "https://dev.azure.com/contoso/my%20shop/_workitems?backlog-squad=abc"


@pytest.mark.parametrize(
    ("org", "base"),
    [
        ("https://TFS.example:443/tfs/Main/", "https://tfs.example/tfs/Main"),
        ("https://tfs.example:8443/My Collection", "https://tfs.example:8443/My%20Collection"),
        ("https://tfs.example/tfs/Main/Shop", "https://tfs.example/tfs/Main"),
        ("https://tfs.example/Main/Shop/_workitems/edit/4", "https://tfs.example/Main"),
        ("https://tfs.example/tfs/Shop", "https://tfs.example/tfs/Shop"),
        ("http://localhost:8080/org", "http://localhost:8080/org"),
        ("http://[::1]:8080", "http://[::1]:8080"),
    ],
)
def test_a_server_keeps_its_port_and_collection(org, base):
    assert parse_address(org, "Shop").base == base


@pytest.mark.parametrize(
    "org",
    [
        *("", "my org", "my.org", "contoso/Shop", "https://dev.azure.com", "ftp://tfs.example"),
        *("https://tfs.example:port", "https://[", "https://tfs.example/a/../b", "https://tfs.example/a\nb"),
    ],
)
def test_an_organization_that_is_neither_name_nor_url_is_refused(org):
    with pytest.raises(UsageError, match="AZURE_ORG must be"):
        parse_address(org, "Shop")


@pytest.mark.parametrize("project", ["", " ", "..", "a/b", "a%2Fb", "https://dev.azure.com/o/Shop", "a\nb"])
def test_a_project_that_is_not_a_name_is_refused(project):
    with pytest.raises(UsageError, match="AZURE_PROJECT"):
        parse_address("contoso", project)


def test_plain_http_is_for_loopback_only():
    with pytest.raises(UsageError, match="unencrypted"):
        parse_address("http://tfs.example:8080/tfs/Main", "Shop")


def test_a_password_in_the_url_is_refused_and_not_repeated():
    with pytest.raises(UsageError, match="AZURE_PAT") as error:
        parse_address("https://me:hunter2@dev.azure.com/contoso", "Shop")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("pat", [None, " ", "hunter2\nmore", "hunter2 # mine", "“hunter2”"])
def test_a_token_that_cannot_be_sent_is_refused_and_not_repeated(pat):
    with pytest.raises(UsageError, match="AZURE_PAT") as error:
        Credentials(pat, None)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "target"),
    [
        ("https://dev.azure.com/Contoso/Shop/_workitems/edit/42", 42),
        ("https://contoso.visualstudio.com/DefaultCollection/Shop/_workitems/edit/42/", 42),
        ("https://dev.azure.com/contoso/Shop/_boards/board/t/Shop%20Team/Stories/?workitem=42", 42),
        (
            "https://dev.azure.com/contoso/Outro%20Projeto/_wiki/wikis/Outro-Projeto.wiki/17/Reembolsos",
            WikiPage("Outro Projeto", "Outro-Projeto.wiki", 17, "/", ""),
        ),
        (
            "https://contoso.visualstudio.com/Shop/_wiki/wikis/docs?wikiVersion=GBmain&pagePath=%2F100%2525&pageId=3",
            WikiPage("Shop", "docs", None, "/100%25", "main"),
        ),
    ],
)
def test_a_browsers_url_is_understood(url, target):
    assert target_of(url, parse_address("contoso", "Shop")) == target
