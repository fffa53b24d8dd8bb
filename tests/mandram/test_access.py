import io
import json
import logging
import re
from datetime import timedelta
from functools import partial

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from adjudication import sessions
from adjudication.models import Decision
from annotation.examples import add_example
from annotation.labellers import record_consent
from annotation.taxonomy import Taxonomy
from baselines.models import Result
from baselines.runs import start_suite
from baselines.steering.studying import start_study
from corpus.accounts import issue_link
from corpus.importing.staging import stage
from corpus.jobs import finish_job
from corpus.models import Link
from mandram.logs import PrivateFormatter
from releases.freezing import latest_release
from releases.models import Share
from releases.sharing import issue_share
from tests.routes import routes
from tests.study import HD, HOPE, HT, NONE, Person, table

PUBLIC = {"health", "join", "login", "login-code", "openid", "openid-return", "logout", "language", "shared"}
PUBLIC |= {"api-schema"}
SIGNED_IN = {"projects", "new-project", "account", "api-list-projects"}


def names(pages, api):
    return {*pages.split(), *(f"api-{name}" for name in api.split())}


MEMBERS = names(
    "overview label stop guidelines session session-contribute practice own-votes preferences",
    "consent next votes skips flags context list-guidelines get-taxonomy",
)
FACILITATORS = names(
    "agreement disputes session-command confusions decisions minutes",
    """get-agreement list-agreement-tables list-disputes list-sessions get-stage command-session cast-ballot add-remark
    get-minutes list-decisions mark-decision reopen-decision""",
)
COORDINATORS = names(
    """job people person log imports upload comments comment sources review privacy erase progress rounds examples
    settings hours edit-guidelines taxonomy taxonomy-file consensus releases release download statement compare sharing
    baselines baseline-suites baseline-result baseline-terms steering suspects curves""",
    """get-settings list-jobs get-job list-events list-people change-person recover-account steer-person list-hours
    list-backgrounds list-uploads preview-files import-files list-comments set-language put-first get-comment hold clear
    mask-span mask-name erase list-sizes list-sources exclude-source list-rounds pause open-pilot open-relabel
    list-progress revise-taxonomy list-examples drop-example add-to-guidelines list-checks get-statement list-releases
    get-release get-files list-changes list-shares revoke-share list-downloads list-suites list-runs estimate-run
    list-cells list-run-tables list-mistakes list-terms list-suspects review-top-suspects draw-curves get-steering""",
)
METHODS = ("GET", "POST", "PATCH", "PUT", "DELETE")


def fill(study):
    people = study.vote_as({"agreed": [HOPE] * 3, "disputed": [HD, HD, HT], "plain": [NONE] * 3, "open": [HD, HT, HT]})
    study.load(table(["text", "label"], ["a slur", HD], ["another slur", HD]))
    issue_share(release := study.freeze(), "a lab", 1)
    sessions.decide(study.session(), 0, study.owner.member, [HD], "")
    for start in (start_suite, partial(start_study, kind="suspects")):
        finish_job(start(release))
    add_example(study.project, "practice", [HD], "", text="an example")
    return people


def own_ids(study):
    """For each kind of thing that an address names, one of this project's."""
    project, comment = study.project, study.comment("plain")
    things = {
        "jobs": project.jobs.first(),
        "people": project.members.filter(role="annotator").first(),
        "comments": comment,
        "sources": comment.source,
        "rounds": project.rounds.get(kind="main"),
        "examples": project.examples.first(),
        "decisions": Decision.objects.filter(session__project=project).first(),
        "baselines": project.jobs.filter(kind="baseline").first(),
        "cells": Result.objects.filter(release__project=project).last(),
        "shares": Share.objects.filter(release__project=project).first(),
    }
    upload = stage(project, [("a.csv", io.BytesIO(b"text\nprivate"))]).id
    return {kind: thing.pk for kind, thing in things.items() if thing} | {"uploads": upload, "import": upload}


def addresses(study, slug):
    ids = own_ids(study)
    for name, route in routes():
        if name not in PUBLIC | SIGNED_IN:
            route = re.sub(
                r"(\w+)/<.+?>", lambda at: f"{at[1]}/{ids.get(at[1], 1)}", route.replace("<slug:slug>", slug)
            )
            queries = {"confusions": f"first={HD}&second={HT}", "baseline-result": f"id={ids.get('cells')}"}
            queries |= {
                "compare": "old=1&new=1",
                "api-list-changes": "since=1",
                "api-list-agreement-tables": "by=labels",
            }
            yield name, f"{route}?{queries.get(name, '')}"


def statuses(client, address):
    answers = {method: client.generic(method, address, "{}", "application/json") for method in METHODS}
    return {method: answer for method, answer in answers.items() if answer.status_code != 405}


def test_every_route_is_known_here():
    assert {name for name, _ in routes()} == PUBLIC | SIGNED_IN | MEMBERS | FACILITATORS | COORDINATORS


@pytest.mark.sqlite_only
def test_every_route_as_every_role(make_study):
    study, other = make_study(), make_study("other")
    annotator = fill(study)[0]
    cast = [
        (Client(), set(), {302, 401}),
        (other.owner.client, set(), {404}),
        (annotator.client, MEMBERS, {403}),
        (study.person("judge", "adjudicator").client, MEMBERS | FACILITATORS, {403}),
        (study.owner.client, MEMBERS | FACILITATORS | COORDINATORS, set()),
    ]
    for client, allowed, denials in cast:
        for name, address in addresses(study, "study"):
            for method, answer in statuses(client, address).items():
                # Anyone may read the guidelines, at the address where a coordinator publishes them.
                if name in allowed and ((name, method) != ("api-list-guidelines", "POST") or not denials):
                    assert answer.status_code not in (401, 403, 500), (name, method)
                    assert answer.status_code != 404 or method != "GET" or "import/" in address, name
                else:
                    assert answer.status_code in denials, (name, method, answer.status_code)
                    assert answer.status_code != 302 or answer.url.startswith("/login/")
    for address in ("/", "/new/", "/account/", "/api/v1/projects/"):
        assert {answer.status_code for answer in statuses(Client(), address).values()} <= {302, 401}
    assert annotator.client.post("/api/v1/projects/", {"name": "x"}, "application/json").status_code == 403
    assert annotator.client.get("/new/").status_code == 403


def test_another_projects_ids_are_not_found(make_study):
    study, other = make_study(), make_study("other")
    fill(study)
    intruder, comment = other.person("intruder", "coordinator"), study.comment("plain")
    record_consent(intruder.member.pk)
    with_ids = {name for name, route in routes() if route.count("<") > 1} | {"baseline-result"}
    bodies = {"paused": True, "excluded": "spite", "mark": "gap", "action": "pause", "role": "coordinator"}
    for name, address in addresses(study, "other"):
        for method, answer in statuses(intruder.client, address).items() if name in with_ids else ():
            assert answer.status_code in (302, 400, 404), (name, method)
            assert answer.status_code != 302 or answer.url == "/p/other/import/"
            # A route checks its body first.
            for field, value in bodies.items() if answer.status_code == 400 else ():
                sent = intruder.client.generic(method, address, json.dumps({field: value}), "application/json")
                assert sent.status_code in (400, 404), (name, method)
    assert intruder.api("erasures", ids=[str(comment.pk)]).json()["erased"] == 0
    assert intruder.api("examples", use="gold", labels=[HD], comment=str(comment.pk)).status_code == 404
    assert intruder.post("review/", id=comment.pk, action="clear").status_code == 404
    assert intruder.post("sources/", source=comment.source_id, reason="spite").status_code == 404
    assert intruder.vote({"id": comment.pk}, HD).status_code == 409
    intruder.post("privacy/erase/", id=comment.pk, confirm="")
    upload = study.start_import("text\nprivate").params["upload"]
    assert intruder.get(f"import/{upload}/").url == "/p/other/import/"
    assert intruder.get("comments/", group=comment.group).context["total"] == 0
    assert "plain" in study.texts()


@pytest.mark.sqlite_only
def test_no_route_makes_more_queries_as_the_project_grows(study):
    def counts():
        found = {}
        for name, address in addresses(study, "study"):
            for _ in range(2):
                with CaptureQueriesContext(connection) as queries:
                    study.owner.client.get(address)
            found[name] = len(queries)
        return found

    people = fill(study)
    before = counts()
    for at in range(2):
        study.add(*(f"comment {at} {number}" for number in range(4)), name=f"{at}.csv")
        for person, vote in zip([*people[1:], study.person(f"new-{at}")], (HD, HT, NONE), strict=True):
            person.label_all(lambda text, vote=vote: vote if text[-1] < "2" else HOPE)
        sessions.decide(study.session(), 0, study.owner.member, [HD], "")
        add_example(study.project, "practice", [HD], "", text=f"example {at}")
        issue_share(study.project.releases.get(version=1), "a lab", 1)
        for start in (start_suite, partial(start_study, kind="suspects")):
            finish_job(start(study.freeze() if start is start_suite else latest_release(study.project)))
    assert {name: (before[name], count) for name, count in counts().items() if count > before[name]} == {}


def test_an_annotator_sees_no_trace_of_anothers_vote(study):
    study.add("one", "two")
    watcher, *others = study.annotators()

    def everything():
        pages = [
            watcher.get(page).text
            for page in ("", "label/", "guidelines/", "votes/", "practice/", "agreement/", "people/")
        ]
        return [re.sub(r'csrfmiddlewaretoken" value="\w+', "", page) for page in pages], watcher.next()

    before = everything()
    for person in others:
        person.label_all(lambda text: HD)
    assert everything() == before


@pytest.mark.sqlite_only
def test_markup_is_shown_as_text_everywhere(make_study):
    markup = "<img src=x>"
    labels = [{"key": key, "name": markup + key, "definition": markup, "examples": [markup]} for key in "ab"]
    study = make_study("x", taxonomy=Taxonomy({"labels": labels}))
    study.project.name = markup
    study.project.save()
    study.add(f"first {markup}", name=f"{markup}.csv")
    study.vote_as({f"first {markup}": "aab", "plain": "aaa", "third": "bbb", "fourth": "abb"})
    sessions.decide(study.session(), 0, study.owner.member, ["a"], markup)
    study.freeze()
    for name, address in addresses(study, "x"):
        page = study.owner.client.get(address, {"q": markup})
        assert "html" not in page.get("Content-Type", "") or markup not in page.text, name
        assert "default-src 'self'" in page["Content-Security-Policy"]
    for query in ({"tab": "labels"}, {"tab": "labels", "download": "chart.svg"}):
        assert "&lt;img" in (text := study.owner.get("agreement/", **query).text) and markup not in text


def join(path, **form):
    return Client().post(path, {"password": "correct horse battery", **form})


def test_a_link_works_once_and_for_a_week(study):
    user = study.person("anbu").member.user
    replaced, path = issue_link(user), issue_link(user)
    assert "too common" in join(path, password="password1").text
    assert [join(each).status_code for each in (replaced, path, path)] == [404, 302, 404]
    path = issue_link(user)
    Link.objects.update(created=timezone.now() - timedelta(days=8))
    assert join(path).status_code == 404


def test_the_first_account_takes_charge_of_projects_made_by_command(study):
    study.owner.member.delete()
    join(issue_link(None), alias="மலர்")
    assert list(study.project.members.values_list("alias", "role", "user__is_staff")) == [("மலர்", "coordinator", True)]


def test_a_coordinator_cannot_take_over_an_account_from_another_project(make_study):
    study, other = make_study(), make_study("other")
    victim = study.person("anbu").member.user
    assert "is taken" in other.owner.post("people/", alias="ANBU", role="annotator").text
    shared = other.person("anbu").member
    assert "also works elsewhere" in other.owner.post(f"people/{shared.pk}/", link="").text
    assert not Link.objects.filter(user=victim).exists()
    own = other.person("theirs").member
    assert "/join/" in other.owner.post(f"people/{own.pk}/", link="").text


def test_the_last_coordinator_cannot_leave(study):
    assert "needs a coordinator" in study.owner.post(f"people/{study.owner.member.pk}/", role="annotator").text
    assert Person(study, study.owner.member).get("people/").status_code == 200
    assert not any(user.has_usable_password() for user in User.objects.all())


def test_a_log_line_never_has_an_exceptions_message():
    with pytest.raises(KeyError) as caught:
        {}["a " + "comment"]
    record = logging.makeLogRecord({"msg": "failed", "exc_info": (caught.type, caught.value, caught.tb)})
    line = PrivateFormatter().format(record)
    assert line.endswith("KeyError") and "a comment" not in line
