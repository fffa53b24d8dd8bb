import logging
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from adjudication import sessions
from annotation.taxonomy import Taxonomy
from corpus.accounts import issue_link
from corpus.models import Link
from mandram.logs import PrivateFormatter
from tests.study import HD, HOPE, HT, NONE, Person

PUBLIC = {"health", "join", "login", "logout", "language", "shared"}
SIGNED_IN = {"projects", "new-project"}
MEMBERS = {"overview", "label", "stop", "guidelines", "session", "session-contribute"}
MEMBERS |= {"api-consent", "api-next", "api-votes", "api-skips", "api-flags", "api-context"}
MEMBERS |= {"practice", "own-votes", "preferences"}
FACILITATORS = {"agreement", "disputes", "session-command", "confusions", "decisions", "minutes"}
COORDINATORS = {"job", "people", "person", "imports", "upload", "comments", "comment", "sources", "review", "privacy"}
COORDINATORS |= {"erase", "progress", "releases", "release", "download", "baselines"}
COORDINATORS |= {"statement", "compare", "sharing"}
COORDINATORS |= {"rounds", "examples", "settings", "hours", "edit-guidelines", "taxonomy", "taxonomy-file", "consensus"}


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield entry.name, prefix + str(entry.pattern)


def fill(study):
    people = study.vote_as({"agreed": [HOPE] * 3, "disputed": [HD, HD, HT], "plain": [NONE] * 3})
    study.freeze()
    study.session()
    return people


def addresses(study, slug):
    ids = {"job": study.project.jobs.first().pk, "person": study.owner.member.pk, "comment": study.comment("plain").pk}
    for name, route in routes():
        if name not in PUBLIC | SIGNED_IN:
            query = f"?first={HD}&second={HT}" * (name == "confusions")
            yield name, re.sub(r"<.+?>", str(ids.get(name, 1)), route.replace("<slug:slug>", slug)) + query


def test_every_route_is_known_here():
    assert {name for name, _ in routes()} == PUBLIC | SIGNED_IN | MEMBERS | FACILITATORS | COORDINATORS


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
            answers = [client.get(address), client.post(address, {}, "application/json")]
            statuses = {answer.status_code for answer in answers} - {405}
            if name in allowed:
                assert statuses <= {200, 302, 400}, (name, statuses)
            else:
                assert statuses <= denials, (name, statuses)
                assert all(answer.url.startswith("/login/") for answer in answers if answer.status_code == 302)
    assert annotator.client.get("/new/").status_code == 403


def test_another_projects_ids_are_not_found(make_study):
    study, other = make_study(), make_study("other")
    fill(study)
    intruder, comment = other.person("intruder", "coordinator"), study.comment("plain")
    for name, address in addresses(study, "other"):
        if name in {"job", "person", "comment", "session", "release", "download", "minutes", "sharing"}:
            assert intruder.client.get(address).status_code == 404, name
    assert intruder.post("review/", id=comment.pk, action="clear").status_code == 404
    assert intruder.post("sources/", source=comment.source_id, reason="spite").status_code == 404
    assert intruder.vote({"id": comment.pk}, HD).status_code == 409
    intruder.post("privacy/erase/", id=comment.pk, confirm="")
    upload = study.start_import("text\nprivate").params["upload"]
    assert intruder.get(f"import/{upload}/").url == "/p/other/import/"
    assert intruder.get("comments/", group=comment.group).context["total"] == 0
    assert "plain" in study.texts()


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
        assert "html" not in page["Content-Type"] or markup not in page.text, name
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
