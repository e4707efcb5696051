"""Routes and entities, as each framework's users write them."""

import pytest

from backlog_squad.context.code.declarations import declarations_in

ROUTES = {
    "gin.go": (
        'v1 := r.Group("/v1")\nloans := v1.Group("/loans")\nloans.POST("", create)\n// r.GET("/old", old)\n'
        'mux.HandleFunc("GET /health", up)\nr.HandleFunc("/fees", f).Methods("PUT")\nq.Get("page")',
        ["POST /v1/loans", "GET /health", "PUT /fees"],
    ),
    "express.js": (
        "router.get('/:id', show);\napp.use('/loans', router);\naxios.post('/elsewhere', body);",
        ["GET /:id", "prefix /loans"],
    ),
    "nest.ts": (
        "@Controller('loans')\nexport class A {\n  @Get()\n  all() {}\n  @Post(':id/renew')\n  renew() {}\n}",
        ["GET /loans", "POST /loans/:id/renew"],
    ),
    "Spring.java": (
        '@RequestMapping("/api/loans")\nclass A {\n  @GetMapping\n  List all() {}\n'
        '  @DeleteMapping(value = "/{id}")\n  void end(@PathVariable long id) {}\n}',
        ["GET /api/loans", "DELETE /api/loans/{id}"],
    ),
    "Loans.cs": (
        '[Route("api/[controller]")]\npublic class LoansController\n{\n  [HttpGet("{id:int}")]\n'
        '  public Loan One(int id) {}\n  [HttpPost]\n  [Route("renew")]\n  public void Renew() {}\n}',
        ["GET /api/Loans/{id:int}", "POST /api/Loans/renew"],
    ),
    "Program.cs": ('var g = app.MapGroup("/loans");\ng.MapPut("/{id}", Save);', ["PUT /loans/{id}"]),
    "fast.py": (
        'router = APIRouter(prefix="/loans")\n@router.post("/{id}")\ndef a():\n    requests.get("/x", 1)\n'
        '@app.route("/in", methods=["GET", "POST"])\ndef b(): ...',
        ["POST /loans/{id}", "GET|POST /in"],
    ),
    "urls.py": ('urlpatterns = [path("loans/<int:pk>/", show)]', ["/loans/<int:pk>"]),
    "api/urls.py": (
        'loan = [path("renew/", renew)]\napi = [path("loans/<pk>/", include(loan))]\n'
        'urlpatterns = [path("v1/", include(api)), path("v2/", include(api)),\n'
        'path("fees/", include("fees.urls"))]',
        ["/v2/loans/<pk>/renew", "prefix /fees"],
    ),
    "loans.proto": (
        'service Loans {\n  rpc Renew(A) returns (B) {\n    // get: "/old"\n'
        '    option (google.api.http) = {post: "/v1/{name=loans/*}:renew"};\n  }\n}',
        ["POST /v1/loans/*:renew"],
    ),
    "routes/web.php": (
        "Route::prefix('admin')->group(function () {\n  Route::get('loans', [A::class, 'all']);\n});\n"
        "Route::apiResource('items', B::class);",
        ["GET /admin/loans", "resource /items"],
    ),
    "config/routes.rb": (
        "draw do\n  namespace :api do\n    resources :loans\n  end\n  get 'up', to: 'a#b'\nend",
        ["resources /api/loans", "GET /up"],
    ),
    "src/app/(shop)/loans/[id]/route.ts": ("export async function PATCH() {}", ["PATCH /loans/[id]"]),
}
ENTITIES = {
    "a.go": (
        'type Loan struct {\n\tDueAt time.Time `json:"due_at"`\n\tNote *string\n\tmu sync.Mutex\n}\n'
        "const (\n\tOpen State = iota\n\tClosed\n)",
        ["Loan(due_at, Note)", "State: Open | Closed"],
    ),
    "a.ts": (
        "interface Loan {\n  id: string;\n  item?: { name: string };\n}\nenum Kind { A = 'x', B }\n"
        "type State =\n  | 'open'\n  | 'closed';",
        ["Loan(id, item)", "Kind: A | B", "State: open | closed"],
    ),
    "A.java": (
        "class Loan {\n  static final int MOST = 3;\n  @Id\n  private Long id;\n"
        '  @Column(name = "due") private LocalDate dueAt = now();\n  Long getId() { return id; }\n}\n'
        'record Fee(BigDecimal amount, List<String> notes) {}\nenum State { OPEN("o"), CLOSED("c"); }',
        ["Loan(id, dueAt)", "Fee(amount, notes)", "State: OPEN | CLOSED"],
    ),
    "A.cs": (
        "public class Loan : Entity\n{\n  public int Id { get; set; }\n"
        "  public DateTime? DueAt { get; set; }\n  public void Renew() { var x = 1; }\n}",
        ["Loan(Id, DueAt)"],
    ),
    "A.kt": ("data class Loan(val id: Long, var dueAt: Instant? = null)", ["Loan(id, dueAt)"]),
    "a.py": (
        "class Loan(Model):\n    due_at = DateField()\n\n    note: str\n    def renew(self):\n        x = 1\n"
        "class State(StrEnum):\n    OPEN = 'o'\n    CLOSED = 'c'",
        ["Loan(due_at, note)", "State: OPEN | CLOSED"],
    ),
    "a.rs": ("pub struct Loan<'a> {\n    pub id: u32,\n    note: &'a str,\n}", ["Loan(id, note)"]),
    "a.sql": (
        "CREATE TABLE [dbo].[Loans] ([Id] int, fee numeric(8, 2), PRIMARY KEY (Id));\n"
        "create type state as enum ('open', 'closed');\nALTER TABLE loans ADD COLUMN renewals int;",
        ["Loans(Id, fee)", "state: open | closed", "loans(renewals)"],
    ),
    "mysql.sql": (
        "CREATE TABLE setting (key varchar(20), note text, KEY by_note (note, key));",
        ["setting(key, note)"],
    ),
    "copy.sql": (
        "DROP TABLE IF EXISTS fee;\nCREATE TABLE fee (id int);\n"
        "CREATE TABLE loan_new (id int);\nALTER TABLE loan_new RENAME TO loan;",
        ["fee(id)"],
    ),
    "a.proto": (
        "message Loan {\n  enum State {\n    OPEN = 0;\n    CLOSED = 1;\n  }\n  string notes = 1;\n}",
        ["Loan(notes)", "State: OPEN | CLOSED"],
    ),
    "schema.rb": ('create_table "loans" do |t|\n  t.date "due_on"\n  t.index "x"\nend', ["loans(due_on)"]),
    "schema.prisma": (
        "model Loan {\n  id Int @id\n  state State\n}\nenum State {\n  OPEN\n  CLOSED\n}",
        ["Loan(id, state)", "State: OPEN | CLOSED"],
    ),
}


@pytest.mark.parametrize("path", ROUTES)
def test_routes(path):
    text, expected = ROUTES[path]
    assert declarations_in(path, text).routes == expected


@pytest.mark.parametrize("path", ENTITIES)
def test_entities(path):
    text, expected = ENTITIES[path]
    assert list(map(str, declarations_in(path, text).entities)) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'class Loan:\n    """\n    hunter2: a note\n    """\n    token = "hunter2"  # def hunter2'),
        (
            "a.ts",
            "class Loan {\n  token: string = 'a, hunter2: b';\n  /* hunter2: x */\n}\n`\nclass Hunter2`",
        ),
        (
            "a.go",
            'type Loan struct {\n\tID int\n}\nconst (\n\tA Token = "hunter2"\n\tB Token = "hunter2b"\n)',
        ),
        ("a.go", 'type Loan struct {\n\tID int\n}\nconst (\n\tA Code = "a"\n\tB string = "hunter2"\n)'),
        ("A.cs", 'class Loan {\n  string Key = @"a\n  class Hunter2 { int hunter2; }";\n}'),
        (
            "a.php",
            "class Loan {\n  public $key = 'a\nfunction hunter2';\n  public $b = <<<X\ntype hunter2\nX;\n}",
        ),
        ("a.rb", "class Loan\n  KEY = <<~TEXT\n    type hunter2\n  TEXT\nend"),
        ("a.sql", "CREATE TABLE Loan (key text DEFAULT 'a, hunter2');\nINSERT INTO Loan VALUES ('hunter2');"),
        ("a.js", "class Loan {}\napp.get('/a?key=hunter2', f); app.get('https://u:hunter2@host/', f);"),
    ],
)
def test_no_literal_or_comment_is_kept(path, text):
    found = repr(declarations_in(path, text))
    assert "Loan" in found and "hunter2" not in found.lower()
