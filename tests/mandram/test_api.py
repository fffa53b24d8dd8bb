import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, Phase, given, settings

from corpus.accounts import issue_token
from tests.mandram.test_access import fill, own_ids
from tests.study import HD, HOPE, HT, NONE, table


class Script:
    def __init__(self, study):
        self.study, self.base = study, f"/api/v1/projects/{study.project.slug}/"

    def __call__(self, method, path="", status=None, **body):
        send = getattr(self.study.owner.client, method.lower())
        answer = send(self.base + path, body, **{} if method == "GET" else {"content_type": "application/json"})
        assert answer.status_code == status if status else answer.status_code < 300, answer.text
        return answer.json() if answer.content else None

    def finish(self, job):
        self.study.finish_jobs()
        return self("GET", f"jobs/{job['id']}/")["result"]

    def all(self, path, **query):
        page = self("GET", path, limit=2, **query)
        rows = page["results"]
        while page["next"]:
            rows += (page := self.study.owner.client.get(page["next"]).json())["results"]
        return rows


@pytest.fixture
def api(study):
    return Script(study)


def test_a_study_is_run_through_the_api(study, api):
    content = table(
        ["said", "other", "verdict"], *([f"remark {n}", f"noise {n}", ""] for n in range(5)), ["x", "y", "Bad"]
    )
    files = {"files": SimpleUploadedFile("a.csv", content.encode())}
    upload = study.owner.client.post(api.base + "uploads/", files).json()["id"]
    preview = api("PATCH", f"uploads/{upload}/", columns=[{"text": "said", "label": "verdict"}])
    assert (preview["parts"][0]["sample"][0], preview["unknown_labels"]) == ("remark 0", ["Bad"])
    assert api.finish(api("POST", f"uploads/{upload}/import/", spellings={"Bad": HD}))["imported"] == 6
    comments = api.all("comments/")
    assert [each["text"] for each in comments] == [*(f"remark {n}" for n in range(5)), "x"]
    assert (comments[-1]["labels"], comments[-1]["rule"]) == ([HD], "imported")

    assert "/join/" in api("POST", "people/", alias="malar", role="annotator")["url"]
    malar = api.all("people/")[-1]
    api("PATCH", f"people/{malar['id']}/", active=False)
    assert api("PATCH", daily_limit=50, span=3)["daily_limit"] == 50
    assert api("POST", "guidelines/", based_on=1, text="Read it all.")["version"] == 2
    api("POST", "guidelines/", 409, based_on=1, text="Too late.")
    assert api("POST", "comments/priority/", comments={"q": "remark 4"})["changed"] == 1
    for person, vote in zip(study.annotators(), (HD, HD, HT), strict=True):
        assert person.label_all(lambda text, vote=vote: vote if "1" in text else NONE)[0] == "remark 4"
    assert api.all("progress/")[0]["votes"] == 15 and api.all("rounds/")[-1]["finished"] == 5
    assert api("GET", "agreement/")["results"][0]["alpha"] == 1

    assert [each["votes"] for each in api.all("disputes/")] == [[[HD], [HD], [HT]]]
    number = api("POST", "sessions/", size=5)["number"]
    api("GET", f"sessions/{number}/", 403)
    api("POST", "consent/")
    stage = api("GET", f"sessions/{number}/")
    api("POST", f"sessions/{number}/ballots/", position=0, poll=stage["poll"], labels=[HT])
    stage = api("POST", f"sessions/{number}/commands/", command="reveal", version=stage["version"])
    assert stage["ballots"] == {"Homophobic threatening": 1}
    api("POST", f"sessions/{number}/commands/", command="decide", version=stage["version"], labels=[HT])
    assert api.all("decisions/")[0]["labels"] == [HT]

    api("PATCH", "statement/", purpose="To test.")
    assert api.finish(api("POST", "releases/", folds=2))["items"] == 6
    assert api("POST", "erasures/", ids=[comments[0]["id"]])["releases"] == [1]
    api.finish(api("POST", "releases/", folds=2))
    assert api.all("releases/2/changes/", since=1) == [
        {"id": comments[0]["id"], "change": "removed", "before": NONE, "after": None}
    ]
    assert api("GET", "releases/2/")["statement"] == {"purpose": "To test."}


def test_a_misspelt_field_or_a_refusal_changes_nothing(study, api):
    study.add("about Quill", "other")
    assert "no `dryrun`" in api("POST", "masks/", 400, name="Quill", dryrun=True)["detail"]
    assert "selected by 'id'" in api("POST", "comments/priority/", 400, comments={"id": ["1"]})["detail"]
    assert api("GET", "comments/", 400, limit=5000)["detail"].startswith("`limit`: ")
    api("PATCH", "", 400, annotators=4, agreeing=5)
    assert study.texts() == ["about Quill", "other"] and api("GET")["annotators"] == 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.services_only
def test_every_route_keeps_to_its_schema_whatever_it_is_sent(study):
    import schemathesis
    from schemathesis import checks

    from mandram.wsgi import application

    fill(study)
    ids = own_ids(study)
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    headers = {"Authorization": f"Token {issue_token(study.owner.member.user, 'a test')}"}
    checks.load_all_checks()
    names = [
        "not_a_server_error",
        *(f"{part}_conformance" for part in ("status_code", "content_type", "response_schema")),
    ]
    chosen, answered = checks.CHECKS.get_by_names(names), set()
    operations = [each.ok() for each in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda each: (each.method != "get", each.method == "delete")):
        known = {name: ids.get(kind, 1) for kind, name in re.findall(r"(\w+)/{(\w+)}", operation.path)}
        known |= {"slug": "study"} if "slug" in known else {}
        cases = operation.as_strategy(path_parameters=known)
        if operation.body or operation.query:
            cases |= operation.as_strategy(schemathesis.GenerationMode.NEGATIVE, path_parameters=known)

        @settings(max_examples=6, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(cases)
        def holds(case):
            if case.call_and_validate(headers=headers, checks=chosen).status_code < 300:
                answered.add(case.operation.label)

        holds()
    assert len(answered) > len(operations) / 2


@pytest.mark.sqlite_only
def test_the_manuals_script_goes_from_a_file_to_a_data_frame(install, tmp_path):
    script = re.search(r"```python\n(.+?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.S)[1]
    (tmp_path / "a.csv").write_text(table(["text", "label"], *([f"remark {n}", [HD, HOPE][n % 2]] for n in range(10))))
    install.json("create", "first", "--labels", "a,b")
    install.json("invite", "first", "anbu", "--role", "coordinator")
    environment = install.env | {"MANDRAM_URL": install.url, "MANDRAM_TOKEN": install.json("token", "anbu")["token"]}
    install.serve("--processes", 1)
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.csv"], env=environment, capture_output=True, text=True
    )
    expected = [f"{fold},{label},1" for fold in range(5) for label in ("homophobic", "non-anti-lgbt")]
    assert result.stdout.split()[1:] == expected, result.stderr
    assert install.json("log", "scripted")["results"][-1]["detail"] == "scripted-v1.zip"


@pytest.mark.sqlite_only
def test_a_mistyped_address_or_filter_is_explained(study):
    client, api = study.owner.client, Script(study)
    assert "no such route" in client.get("/api/v1/nope/").json()["detail"]
    assert "<h1>" in client.get("/nope/").text
    assert client.post("/api/v1/projects", {}, "application/json").status_code == 308
    assert "its languages are" in api("GET", "comments/", 400, language="xx")["detail"]
    assert "hope-speech" in api("GET", "comments/", 400, label="hope")["detail"]
