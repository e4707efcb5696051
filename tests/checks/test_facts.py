import pytest

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.checks.facts import fact_retention
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.spec import Requirement
from tests.reports.sample import story

EXPORT = "Export CSV, XLSX and PDF within 5 s."


def backlog_of(requirement, *descriptions, language="en", **fields):
    stories = [
        story(key=f"S{n}", title="Story", description=text, requirement_ids=("RF-12",), **fields)
        for n, text in enumerate(descriptions)
    ]
    return Backlog(
        name="b", language=language, items=stories, requirements=[Requirement(id="RF-12", text=requirement)]
    )


def messages(backlog, kind="error", code="lost_fact"):
    return [
        finding.message for finding in findings_of(backlog) if (finding.kind, finding.code) == (kind, code)
    ]


@pytest.mark.parametrize(
    ("language", "requirement", "written", "lost"),
    [
        ("en", EXPORT, "Export CSV and XLSX within 5 s", "PDF"),
        ("en", EXPORT, "Export CSV, XLSX and PDF quickly", "5 s"),
        ("en", EXPORT, "Export CSV, XLSX and PDF within 5 minutes", "5 s"),
        ("en", EXPORT, "Export 5 files as CSV, XLSX and PDF", "5 s"),
        ("en", "Warn at 1.5 s and stop at 15 s.", "Warn at 1.5 s", "15 s"),
        ("en", "The reply carries `orderId`.", "The reply names the purchase", "orderId"),
        ("en", "Call GET /v2/orders/{id} for it.", "It calls GET /orders/{id}", "/v2/orders/{id}"),
        ("en", "Rules are in `conf/rules.yaml`.", "Rules are in conf/app.yaml", "conf/rules.yaml"),
        ("en", "A late return costs £15.", "It costs $15", "£15"),
        ("pt", "Em dezembro 15% de desconto.", "Em dezembro 40% de desconto", "15%"),
        ("pt", "Custa R$ 49,90 de janeiro a março.", "Custa R$ 49,00", "R$ 49,90"),
        ("en", "From January 10,000 users join.", "From January 10 users join", "10,000 users"),
        ("en", "The retries are at most 10.", "An order of 2027-03-10 is retried", "10"),
        ("en", "Wait 30 minutes.", "Wait an hour", "30 minutes"),
        ("en", "Wait half an hour.", "Wait 20 minutes", "half an hour"),
        ("en", "It lasts 12 hours.", "It lasts 12 days, from 12:00 in room 12", "12 hours"),
        ("en", "Attach up to 5 photos.", "Attach photos in 5 minutes", "5 photos"),
        ("pt", "Paga em 5 dias úteis.", "Paga em 5 dias corridos", "5 dias úteis"),
        ("pt", "Abre às 8h.", "Abre às 9:00", "8h"),
        ("en", "Export a statement (PDF).", "Export a statement", "PDF"),
        ("en", "Hash it with SHA-256.", "Hash it with SHA-1", "SHA-256"),
        ("pt", "Acima de R$ 2.000,00 há outra aprovação.", "Acima de R$ 200,00", "R$ 2.000,00"),
        ("pt", "Fotos de no máximo 10 MB.", "Fotos pequenas", "10 MB"),
        ("pt", "Usa até 2 estágios.", "Usa estágios", "2 estágios"),
        ("pt", "O pedido passa a EM_ANALISE.", "O pedido muda de estado", "EM_ANALISE"),
        ("en", "It fits screens from 360 px.", "It fits 360 rooms", "360 px"),
        ("en", "Keep it below 7 °C.", "It stays below 7°F", "7 °C"),
        ("pt", "Guarda a até 8 ºC.", "Guarda a até 10 ºC por 8 dias", "8 ºC"),
        ("en", "It takes 2 tonnes.", "It takes 2 kg", "2 tonnes"),
        ("en", "Deliver within 5 km.", "Deliver within 5 miles of depot 5", "5 km"),
        ("en", "Probe 3 pallets.", "Probe two pallets on 3 September", "3 pallets"),
        ("en", "It lasts 100 days.", "It lasts a hundred and twenty days", "100 days"),
        ("pt", "Custa R$ 500,00.", "Custa dois mil e quinhentos reais", "R$ 500,00"),
        ("es", "Se bloquea tras 3 intentos.", "Se bloquea tras varios intentos", "3 intentos"),
    ],
)
def test_a_lost_fact_is_named_as_the_spec_spells_it(language, requirement, written, lost):
    (message,) = messages(backlog_of(requirement, written, language=language))
    assert message.startswith(f'RF-12 says "{lost}", which')


@pytest.mark.parametrize(
    ("language", "requirement", "written"),
    [
        ("en", EXPORT, "A pdf, csv or xlsx arrives in five seconds"),
        ("en", EXPORT, "PDFs, CSVs and XLSX files take 5000ms"),
        ("en", "Keep it for 2 years.", "It is kept for 24 months"),
        ("en", "Up to 10,000 rows.", "At most 10k rows"),
        ("en", "It opens at 21:00.", "It opens at 9 pm"),
        ("en", "Send `order_id`.", "Send the orderId"),
        ("en", "Staff create, edit and delete rooms.", "Staff add, update and remove rooms"),
        ("en", "As in section 4.2 and RF-12, it MUST be logged.", "It is logged"),
        ("en", "Log it.\nPriority: 2\nSource: ACME-7", "It is logged"),
        ("en", "Take media such as photos, films and songs.", "Take media"),
        ("en", "If it fails, retry and alert.", "On failure it tries again and tells someone"),
        (
            "en",
            "She closes it for repairs, giving a period and a reason.",
            "She closes it with dates and a note",
        ),
        ("pt", "Até R$ 2.000,00 em 48 horas.", "Até 2 mil reais em 2 dias"),
        ("pt", "Disponibilidade de 99,9%.", "Fica no ar 99.9 % do tempo"),
        ("en", "Report the Mission Elapsed Time (MET).", "Report the mission elapsed time"),
        ("en", "Lay it out as Figure 2-2 shows.", "Lay it out"),
        ("pt", "Sugere arquivos (ex.: README, LICENSE).", "Sugere arquivos"),
        ("pt", "Guarda eventos, senhas e outras informações.", "Guarda eventos e senhas"),
        ("en", "Wait 30 minutes.", "Wait half an hour"),
        ("en", "Wait 90 minutes.", "Wait an hour and a half"),
        ("en", "Wait 90 minutes.", "Wait 1 hour and 30 minutes"),
        ("en", "Wait 150 minutes.", "Wait two and a half hours"),
        ("en", "Wait 45 minutes.", "Wait three quarters of an hour"),
        ("en", "Wait 120 days.", "Wait one hundred and twenty days"),
        ("en", "Wait 14 days.", "Wait a fortnight"),
        ("en", "Over 1,000 pallets.", "More than a thousand pallets"),
        ("en", "From 100 to 200 seats.", "Between one hundred and two hundred seats"),
        ("en", "Up to 500,000 rows.", "Up to half a million rows"),
        ("en", "It takes 1.2 tonnes.", "It takes 1,200 kg"),
        ("en", "Keep it below 7 °C.", "It stays below seven degrees"),
        ("en", "Keep it below 7 degrees.", "It stays below 7°C"),
        ("en", "File it by 31 March.", "It is due on 2026-03-31"),
        ("pt", "Custa R$ 2.500,00.", "Custa dois mil e quinhentos reais"),
        ("pt", "Guarda por 365 dias.", "Guarda por trezentos e sessenta e cinco dias"),
        ("pt", "Leva de 2 dias a 3 dias.", "Leva entre dois e três dias"),
        ("pt", "Paga até o 5° dia útil.", "Paga em 5 dias úteis"),
        ("pt", "Inclui parentes de 1º grau.", "Inclui parentes de primeiro grau"),
        ("pt", "Cabem 1,5 litros.", "Cabem 1500 ml"),
        ("pt", "Fecha à meia-noite.", "Fecha no fim do dia"),
        ("es", "Espera 28 días.", "Espera veintiocho días"),
        ("en", "It costs £0.25.", "It costs 25p"),
        ("en", "It closes at 12:00.", "It closes at noon"),
        ("en", "It locks after 3 attempts.", "The third attempt locks it"),
        ("en", "It locks after 5 attempts.", "The 5th attempt locks it"),
        ("en", "Keep it for 30 calendar days.", "It stays for 30 days"),
        ("en", "Call `/orders/:id/lines` for read/write use.", "It calls /orders/{orderId}/lines"),
        ("en", "Store the name, address and phone.", "It knows who I am, where I live and my number"),
        ("pt", "Espera 30 minutos.", "Espera meia hora"),
        ("pt", "Espera meia hora.", "Espera 30 min"),
        ("pt", "Espera 90 minutos.", "Espera 1h30"),
        ("pt", "Abre às 8h.", "Abre às 8:00"),
        ("pt", "Abre às 8:00.", "Abre às 8 horas"),
        ("pt", "Paga em 5 dias úteis.", "Paga no 5º dia útil"),
        ("es", "Espera 30 minutos.", "Espera media hora"),
        ("pt", "Concilia às 06:00.", "Concilia às 6h"),
        ("pt", "O pedido passa a EM_ANALISE.", "O pedido fica em análise"),
        ("pt", "Fora do prazo, o pedido é recusado e a data-limite é informada.", "Nega-se o pedido tardio"),
        ("pt", "Vê o estado atual, o valor e o histórico.", "Mostra estado, valor e histórico"),
        ("pt", "Pergunta ao agente de IA.", "Pergunta ao agente de inteligência artificial"),
    ],
)
def test_a_faithful_rewording_costs_no_repair(language, requirement, written):
    assert messages(backlog_of(requirement, written, language=language)) == []


@pytest.mark.parametrize(
    ("requirement", "written", "lost"),
    [
        ("The bill is due on day 10 of the month.", "The bill is due on day 15", "10"),
        ("The bill is due on 10 March.", "The bill is due on 15 March", "10 March"),
        ("Order before noon.", "Order before 14:00", "noon"),
    ],
)
def test_a_doubtful_loss_is_only_a_warning(requirement, written, lost):
    (message,) = messages(backlog_of(requirement, written), "warning")
    assert f'"{lost}"' in message


def test_a_status_in_the_contract_does_not_keep_a_count():
    backlog = backlog_of("It serves 200 users.", "It is quick", contract="GET /rooms\n200: {}")
    assert '"200 users"' in messages(backlog)[0]


def test_the_stories_of_a_requirement_share_its_facts():
    assert messages(backlog_of(EXPORT, "Export CSV and XLSX", "Export PDF within 5 s")) == []


def test_an_assumption_does_not_keep_a_fact():
    assert messages(backlog_of(EXPORT, "Export CSV and XLSX in 5 s", assumptions=("PDF can wait",)))


def test_retention_counts_each_fact_once():
    assert fact_retention(backlog_of(EXPORT, EXPORT)) == (4, 4)
    assert fact_retention(backlog_of(EXPORT, "CSV and PDF")) == (2, 4)
    assert fact_retention(backlog_of(EXPORT)) == (0, 4)


def scenario(given, then):
    return {"criteria": f"Scenario: [RF-12] a\n Given {given}\n Then {then}"}


@pytest.mark.parametrize(
    ("requirement", "given", "right", "wrong"),
    [
        ("Washing costs $18.50 a kilo.", "a bag of 4 kg", "it costs $74.00", "it costs $72.00"),
        ("A deposit of 40% is due.", "a job of $3,000", "$1,200 is due", "$1,500 is due"),
        ("Members get 15% off.", "a bill of $200", "she pays $170", "she pays $180"),
        ("Cancel up to two hours ahead.", "a slot at 15:00", "13:00 is in time", "14:00 is in time"),
        ("It lasts 14 days.", "a loan on 25 March", "it ends on 8 April", "it ends on 9 April"),
        ("Stay 5 km away.", "4,900 m is refused", "5,100 m is allowed", "7,000 m is allowed"),
        ("Vote for 40 minutes.", "an end at 21:00", "21:39 counts and 21:41 not", "21:14 counts"),
        ("It ends on 30 November 2027.", "an offer", "30 Nov 2027 is its last day", "30 Oct 2027 is"),
        ("Erase it one year later.", "a film", "it goes in 12 months", "it goes in 12 weeks"),
        ("Fill to 90%.", "180 of 200 places", "it is full", "it is full, at 95%"),
        ("GET /jobs/{id}/file gives it.", "job 7", "GET /jobs/7/file does", "GET /jobs/7/data does"),
        ("It ends on 31/03/2027.", "an offer", "March 31, 2027 is its last day", "June 30, 2027 is"),
        ("It is due on day 10 of the month.", "a bill", "it is due on 10/03/2027", "it is due on 15/03/2027"),
        ("It starts on 1 May 2028.", "an offer", "it starts on 2028-05-01", "it starts on 2029-05-01"),
    ],
)
def test_a_fact_that_an_example_applies_is_kept(requirement, given, right, wrong):
    def lost(then):
        found = findings_of(backlog_of(requirement, "", **scenario(given, then)))
        return [finding.message for finding in found if finding.code == "lost_fact"]

    assert lost(right) == []
    assert lost(wrong) != []


@pytest.mark.parametrize(
    ("requirement", "given", "then"),
    [
        ("A deposit of 50% is due.", "1 customer with 2 bookings", "a deposit is due"),
        ("Cancelling costs $50.", "a booking of $100 for 2 hours", "cancelling is free"),
        ("It lasts 30 days.", "a start on 1 March and a look on 31 March", "it lasts 60 days"),
    ],
)
def test_example_data_that_gives_the_number_by_chance_keeps_nothing(requirement, given, then):
    assert messages(backlog_of(requirement, "", **scenario(given, then)))


@pytest.mark.parametrize(
    ("written", "fields", "kinds"),
    [
        ("Files of up to 20 MB", {}, ["error"]),
        ("Export", scenario("a month of orders", "it is done"), []),
        ("Export", scenario("some orders", "I pay a fee of $20"), ["error"]),
        ("Export", scenario("orders of $12 and $8", "the total is $20"), []),
        ("Export", scenario("250 orders", "the link expires in 20 minutes"), ["assumption"]),
        ("Export", scenario("some orders", "I pay $0.00 and get a second copy, 100% complete"), []),
        ("Export", {"criteria": "- [RF-12] An order of $20 is exported"}, []),
        ("Export", {"criteria": "- [RF-12] Files of up to 20 MB are exported"}, ["assumption"]),
        ("It answers within 5000 ms", {}, []),
        ("It fails after more than 6 s", {}, []),
        ("Files of up to 20 MB", {"assumptions": ("20 MB is enough",)}, []),
    ],
)
def test_an_amount_that_the_spec_never_gave_is_an_error_unless_it_may_be_an_example(written, fields, kinds):
    found = [f for f in findings_of(backlog_of(EXPORT, written, **fields)) if f.code == "invented_limit"]
    assert [finding.kind for finding in found] == kinds
    assert all("20" in finding.message for finding in found)
