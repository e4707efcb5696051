"""A spec of several documents, a wiki or a work item, given on the command line as a user gives it."""

import io
import zipfile
from urllib.parse import quote

import pytest

from backlog_squad.backlog.item import Stage
from tests.support import pdf
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at, plain
from tests.support.squad import Squad

PAY = "- RF01: The clerk shall take cash and cards at the counter.\n"
PRINT = "- RF02: The till shall print a receipt for each sale.\n"
DELIVER = "- RF01: The driver shall photograph each parcel that is left at a door.\n"
TIPS = "- Tips are shared among the staff on Fridays.\n"
SHOP, ANNEX = "# Corner shop\n\n## Rules\n\n", "# Annex\n\n## Rules\n\n"
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def word_file(*paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    with zipfile.ZipFile(package := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
    return package.getvalue()


def found(outcome):
    assert outcome.status == 0, outcome.err
    return [(one["id"], one["source"]) for one in outcome.json["requirements"]]


@pytest.fixture
def azure(program):
    with AzureStandIn() as azure:
        program.settings |= azure.env()
        yield azure


@pytest.fixture
def run(program, azure):
    """Gives the result, with the model's requests and the board's writes as the stand-ins counted them."""
    with GeminiStandIn(squad := Squad()) as gemini:

        def run(*arguments, **documents):
            names = [program.write(f"{name}.md", text) for name, text in documents.items()]
            squad.briefs.clear()
            azure.reset_counts()
            outcome = program(*names, *arguments, "--json", **gemini.env())
            assert outcome.status == 0, outcome.err
            return outcome.json | {"work": (len(squad.briefs), azure.counts.positions)}

        run.squad = squad
        yield run


def stories(azure):
    return {card.id: card for card in people_at(azure).items("story")}


def story_of(azure, words):
    (card,) = (card for card in stories(azure).values() if words in card.description)
    return card


def test_each_requirement_knows_its_source_and_the_first_document_gives_the_title(program):
    (program.folder / "vans.docx").write_bytes(word_file("RF07: The van shall leave at six."))
    names = [program.write("shop.md", SHOP + PAY), "vans.docx", "-"]
    outcome = program("requirements", *names, "--json", stdin=ANNEX + PRINT)
    assert found(outcome) == [("RF01", "shop.md"), ("RF07", "vans.docx"), ("RF02", "standard input")]
    assert outcome.json["title"] == "Corner shop"


def test_several_documents_make_one_backlog_in_which_equal_ids_stay_apart(run, azure):
    result = run(shop=SHOP + PAY + PRINT, annex=ANNEX + DELIVER)
    assert (result["backlog"], result["coverage"]["covered"]) == ("Corner shop", 3)
    assert "[RF01] The clerk" in story_of(azure, "cash").description
    assert "[RF01-2] The driver" in story_of(azure, "photograph").description
    assert "shop.md and annex.md both define RF01" in result["warnings"][0]


def test_files_of_one_name_are_told_apart_by_their_folders(program):
    texts = {"till": "# Till\n\n" + PAY, "vans": "# Vans\n\n## RF01\n\nThe van shall leave at six."}
    for folder, text in texts.items():
        (program.folder / folder).mkdir()
        program.write(f"{folder}/spec.md", text)
    outcome = program("requirements", "till/spec.md", "vans/spec.md", "--json")
    assert found(outcome) == [("RF01", "till/spec.md"), ("RF01-2", "vans/spec.md")]


@pytest.mark.parametrize(
    ("other", "ids"), [("Register customer", ["RF01", "RF01-2"]), ("Register customer group", ["RF01"])]
)
def test_a_name_in_another_document_is_a_repeat_only_if_it_is_the_same_name(program, other, ids):
    detail = "# Shop\n\n## RF01 Register customer group\n\nThe clerk shall name the group."
    names = program.write("shop.md", detail), program.write("annex.md", f"{ANNEX}- RF01: {other}")
    assert [id_ for id_, _ in found(program("requirements", *names, "--json"))] == ids


@pytest.mark.parametrize(
    "documents",
    [
        {"shop": SHOP + PAY, "annex": ANNEX + DELIVER + PRINT + TIPS},
        {"shop": SHOP + PRINT + TIPS, "annex": ANNEX + DELIVER, "third": "## Rules\n\n" + PAY},
        {"shop": SHOP + DELIVER + PRINT + TIPS, "annex": ANNEX + PAY},
        {"merged": SHOP + DELIVER + TIPS + PRINT + PAY},
        {"annex": ANNEX + DELIVER, "shop": SHOP + PAY + PRINT + TIPS},
    ],
    ids=["moved", "moved behind its namesake", "swapped", "merged", "given in another order"],
)
def test_moving_requirements_between_documents_changes_nothing_on_the_board(run, documents):
    run(shop=SHOP + PAY + PRINT + TIPS, annex=ANNEX + DELIVER)
    assert run("--name", "Corner shop", **documents)["work"] == (0, 0)


def test_a_move_under_another_heading_is_looked_at_and_duplicates_nothing(run, azure):
    run(shop=SHOP + PAY + PRINT)
    before = {id_: card.description for id_, card in stories(azure).items()}
    result = run(shop=SHOP + PAY, annex="# Annex\n\n## Receipts\n\n" + PRINT)
    assert [one.id for one in run.squad.asked(Stage.STORIES)[0].requirements] == ["RF02"]
    assert {id_: card.description for id_, card in stories(azure).items()} == before
    assert [result["changes"][kind] for kind in ("created", "updated", "obsolete")] == [0, 0, 0]


def test_another_document_first_does_not_start_a_second_backlog(run, program):
    run(shop=SHOP + PAY + PRINT, annex=ANNEX + DELIVER)
    outcome = program("annex.md", "shop.md", LLM_MODEL="outline")
    assert outcome.status == 2 and '--name "Corner shop"' in outcome.err


def test_a_new_document_in_front_does_not_take_a_published_id(run, azure):
    run(shop=SHOP + PAY + PRINT)
    before = story_of(azure, "cash")
    run("--name", "Corner shop", annex=ANNEX + DELIVER, shop=SHOP + PAY + PRINT)
    assert story_of(azure, "cash") == before
    assert "[RF01-2] The driver" in story_of(azure, "photograph").description


def test_leaving_a_document_out_makes_only_its_own_items_obsolete(run, azure):
    run(shop=SHOP + PAY, annex=ANNEX + DELIVER + PRINT)
    gone, kept = story_of(azure, "cash"), story_of(azure, "photograph")
    result = run("--name", "Corner shop", annex=ANNEX + DELIVER + PRINT)
    now = stories(azure)
    assert [id_ for id_, card in now.items() if "obsolete" in " ".join(card.tags)] == [gone.id]
    assert "[RF01] The driver" in now[kept.id].description
    assert result["changes"]["created"] == 0


def test_an_ignored_section_reaches_no_agent_and_a_context_section_does(run):
    more = (
        "\n## Pay\n\nThe owner earns zillions and must not be asked.\n\n"
        "### Bonus\n\n- RF09: Quokkas shall count."
        "\n\n| Who | What |\n|-|-|\n| Xavier | Yachts |\n\n## Town\n\nThe shop is beside the lighthouse.\n"
    )
    result = run("--role", "Pay=ignore", "--role", "Town=context", shop=SHOP + PAY + more)
    sent = " ".join(brief.as_text() for brief in run.squad.briefs)
    assert [word for word in ("zillions", "Bonus", "Quokkas", "Xavier") if word in sent] == []
    assert all("lighthouse" in run.squad.asked(s)[0].as_text() for s in (Stage.ARCHITECTURE, Stage.FEATURES))
    assert result["coverage"]["total"] == 1


def test_two_word_files_in_one_pipe_are_refused_before_any_request(program, azure):
    joined = word_file("RF01: The clerk shall scan.") + word_file("RF02: The van shall leave.")
    outcome = program(stdin=joined)
    assert (outcome.status, azure.counts.requests) == (2, 0) and "run a.docx b.docx" in outcome.err


def test_a_document_given_twice_is_refused(program):
    outcome = program("requirements", program.write("shop.md", SHOP + PAY), "./shop.md")
    assert outcome.status == 2 and "given twice" in outcome.err


def test_the_limits_hold_for_all_sources_together(program):
    """Each has 3 of the 5 MB of text that a spec may have."""
    for name in ("a.md", "b.md"):
        program.write(name, SHOP + PAY + "\n```\n" + "x" * 3 * 2**20 + "\n```\n")
    outcome = program("requirements", "a.md", "b.md")
    assert outcome.status == 2 and "b.md, with the sources before it, is too large" in outcome.err


def test_a_long_pdf_shows_its_progress_apart_from_the_result(program):
    pages = [[pdf.text(200 + n, f"RF{n:02}: The clerk shall stock shelf {n}.")] for n in range(1, 51)]
    (program.folder / "long.pdf").write_bytes(pdf.document(*pages))
    outcome = program("requirements", "long.pdf", "--json")
    assert len(found(outcome)) == 50 and "Reading long.pdf: page 25 of 50" in outcome.err


@pytest.fixture
def wiki(azure):
    """The browser's address of a page with sub-pages, whose order is not that of their names."""
    pages = azure.api.wiki
    pages.add("/Elsewhere", "- RF09: The cat shall sleep.")
    id_ = pages.add("/Corner shop", "[[_TOC_]]\n\n##Rules\n\n" + PAY)
    pages.add("/Corner shop/Vans & bikes", "## Rules\n\n" + DELIVER + "\n[Map](/.attachments/routes.xlsx)")
    pages.add("/Corner shop/Vans & bikes/Hours", "RF05: The van shall leave at six.")
    pages.add("/Corner shop/Out of scope", "- Drones")
    pages.add("/Corner shop/Receipts", PRINT)
    return f"{azure.url}/Shop/_wiki/wikis/Shop.wiki/{id_}/Corner-shop"


@pytest.mark.parametrize("by_path", [False, True])
def test_a_wiki_page_is_read_with_its_sub_pages_in_their_order(program, azure, wiki, by_path):
    url = f"{azure.url}/Shop/_wiki/wikis/Shop.wiki?pagePath={quote('/Corner shop', '')}" if by_path else wiki
    outcome = program("requirements", url, "--json")
    assert found(outcome) == [
        ("RF01", "/Corner shop"),
        ("RF01-2", "/Corner shop/Vans & bikes"),
        ("RF05", "/Corner shop/Vans & bikes/Hours"),
        ("RF02", "/Corner shop/Receipts"),
    ]
    assert outcome.json["title"] == "Corner shop"
    assert "/Vans & bikes: the attachment routes.xlsx was not read." in outcome.json["warnings"][0]


def test_a_wiki_is_published_and_moving_its_pages_changes_nothing(run, azure, wiki):
    assert run(wiki)["coverage"]["covered"] == 4
    pages = azure.api.wiki.branches["wikiMaster"]
    pages["/Corner shop/Hours"] = pages.pop("/Corner shop/Vans & bikes/Hours")
    assert run(wiki)["work"] == (0, 0)


def test_a_token_without_the_wiki_scope_is_told_so(program, azure, wiki):
    azure.api.wiki.readable = False
    outcome = program(wiki)
    assert outcome.status != 0 and "Wiki (Read)" in outcome.err and not azure.items


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("_wiki/wikis/Shop.wiki/99/Gone", "wiki page 99"),
        ("_workitems/edit/999", "no work item 999"),
        ("_git/Shop", "neither a wiki page nor a work item"),
    ],
)
def test_an_address_that_leads_to_no_spec_is_refused(program, azure, path, said):
    outcome = program(f"{azure.url}/Shop/{path}")
    assert outcome.status == 2 and said in outcome.err


@pytest.mark.parametrize("path", ["_wiki/wikis/Shop.wiki/1/Refunds", "_workitems/edit/101"])
def test_another_server_or_organization_is_refused_and_gets_no_request(program, azure, path):
    with AzureStandIn() as other:
        for base in (other.url, azure.url.replace("contoso", "fabrikam"), f"{azure.url}-two"):
            outcome = program(f"{base}/Shop/{path}")
            assert outcome.status == 2 and "configured organization" in outcome.err
        assert (other.counts.connections, azure.counts.connections) == (0, 0)


@pytest.fixture
def epic(azure):
    people = people_at(azure)
    id_ = people.add("epic", "Corner shop")
    picture = f'<img src="{azure.url}/_apis/wit/attachments/1?fileName=till.png">'
    people.set(id_, "System.Description", f"<ul><li>{PAY[2:]}</li></ul><div>{picture}</div>")
    files = {
        "vans.docx": word_file("RF07: The van shall leave at six."),
        "logo.png": b"\x89PNG\0\0",
        "annex.md": (ANNEX + PRINT).encode(),
    }
    for name, content in files.items():
        people.link(
            id_, "AttachedFile", f"{azure.url}/_apis/wit/attachments/{azure.board().upload(name, content)}"
        )
    return id_


def test_a_work_item_is_read_with_its_attached_documents(program, azure, epic):
    outcome = program("requirements", f"{azure.url}/Shop/_workitems/edit/{epic}/", "--json")
    assert found(outcome) == [("RF01", f"#{epic}"), ("RF02", "annex.md"), ("RF07", "vans.docx")]
    assert outcome.json["title"] == "Corner shop"
    picture, logo = outcome.json["warnings"]
    assert picture.startswith(f"#{epic}: a picture") and logo.startswith("logo.png: this attachment was not")


def test_two_versions_of_one_attachment_are_told_apart(program, azure, epic):
    file_id = azure.board().upload("vans.docx", word_file("RF07: The van shall leave at seven."))
    people_at(azure).link(epic, "AttachedFile", f"{azure.url}/_apis/wit/attachments/{file_id}")
    outcome = program("requirements", f"{azure.url}/Shop/_workitems/edit/{epic}", "--json")
    assert "vans.docx and vans.docx (2) both define RF07" in outcome.json["warnings"][-1]


def test_a_work_items_criteria_are_read_and_so_is_a_description_in_markdown(program, azure):
    people = people_at(azure)
    id_ = people.add("story", "Corner shop")
    people.switch_to_markdown(id_)
    people.set(id_, "System.Description", "## Rules\n\n" + PAY + PRINT)
    people.set(id_, "Microsoft.VSTS.Common.AcceptanceCriteria", "<div>Change must be exact.</div>")
    found = program("requirements", f"{azure.url}/Shop/_workitems/edit/{id_}", "--json").json["requirements"]
    assert [one["id"] for one in found[:2]] == ["RF01", "RF02"] and found[2][
        "text"
    ] == "Change must be exact."


def test_a_work_item_may_be_the_parent_of_the_backlog_made_from_it(run, azure, epic):
    arguments = f"{azure.url}/Shop/_workitems/edit/{epic}", "--parent", epic
    assert run(*arguments)["coverage"]["covered"] == 3
    assert {card.parent for card in people_at(azure).items("feature")} == {epic}
    assert "van shall leave" in " ".join(plain(card.description) for card in stories(azure).values())
    assert run(*arguments)["work"] == (0, 0)


def test_what_was_not_read_is_named_in_the_result_the_summary_and_the_report(program):
    spec = program.write("shop.md", SHOP + PAY + "\n## Screens\n\n![The till](till.png)\n")
    (warning,) = program("requirements", spec, "--json").json["warnings"]
    assert all(part in warning for part in ("shop.md", "picture", "Screens"))
    result = program(spec, "--json").json
    assert result["warnings"] == [warning]
    assert warning in plain((program.folder / result["report"]).read_text(encoding="utf-8"))
    assert warning in " ".join(program(spec).out.split())
