import os
import re
import subprocess
import sys
from base64 import b32decode
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client
from django.utils import timezone
from django_otp.oath import totp

from annotation.models import Labeller
from corpus.accounts import issue_link
from corpus.models import Attempt, Event, Identity, Token
from releases.sharing import issue_share
from tests.browser import PASSWORD
from tests.openid import openid_provider
from tests.study import HD, NONE, table


@pytest.fixture
def anbu(study):
    person = study.person("anbu")
    person.client.post(issue_link(person.member.user), {"password": PASSWORD})
    return person


def sign_in(password=PASSWORD, alias="Anbu", client=None, **request):
    return (client or Client()).post("/login/", {"username": alias, "password": password}, **request)


def is_in(client):
    return client.get("/p/study/").status_code == 200


def change(person, action, current=PASSWORD, **form):
    return person.client.post("/account/", {"action": action, "current": current, **form})


def test_guesses_are_limited_without_letting_one_stranger_lock_someone_out(anbu):
    assert [sign_in("wrong").status_code for _ in range(6)] == [200] * 5 + [429]
    assert "Wait 15 minutes" in sign_in().text
    assert sign_in(REMOTE_ADDR="10.0.0.2").status_code == 302
    for number in range(20):
        sign_in("wrong", REMOTE_ADDR=f"10.0.1.{number}")
    assert sign_in(REMOTE_ADDR="10.0.0.2").status_code == 429
    assert "10.0" not in str(Attempt.objects.values())
    Attempt.objects.update(created=timezone.now() - timedelta(minutes=16))
    assert sign_in().status_code == 302 and not Attempt.objects.exists()


def test_one_address_cannot_try_every_account_or_choose_its_address(anbu, settings):
    settings.PUBLIC_URL = "https://corpus.example.org"
    for number in range(50):
        sign_in("wrong", f"someone{number}", headers={"X-Forwarded-For": f"10.0.0.{number}, 192.0.2.1"})
    assert [sign_in(headers={"X-Forwarded-For": f"192.0.2.{at}"}).status_code for at in (1, 2)] == [429, 302]


@pytest.mark.parametrize("destination", ["https://example.org/", "//example.org", "/\\example.org", "logout"])
def test_signing_in_never_leads_elsewhere(anbu, destination):
    assert Client().post("/login/", {"username": "anbu", "password": PASSWORD, "next": destination}).url == "/"


def turn_on_two_factor(person):
    key = b32decode(re.search(r'id="key" readonly value="(\w+)', change(person, "two-factor").text)[1])
    assert "not right" in person.client.post("/account/", {"code": "12345"}).text
    assert person.client.post("/account/", {"code": totp(key)}).status_code == 302
    return key


def test_a_second_factor_is_needed_works_once_and_goes_with_recovery(anbu):
    key, client = turn_on_two_factor(anbu), Client()
    assert client.post("/login/code/", {"code": totp(key, drift=1)}).url == "/login/"
    assert sign_in(client=client).url == "/login/code/" and not is_in(client)
    assert client.post("/api/v1/projects/study/next/").status_code == 401
    client.post("/login/code/", {"code": (code := totp(key, drift=1))})
    assert is_in(client)
    sign_in(client=(thief := Client()))
    assert [thief.post("/login/code/", {"code": code}).status_code for _ in range(6)][-2:] == [429, 429]
    assert not is_in(thief)

    change(anbu, "token", name="a script")
    Client().post(issue_link(anbu.member.user), {"password": PASSWORD + "!"})
    assert sign_in(PASSWORD + "!").url == "/" and not is_in(client) and not Token.objects.exists()


def test_the_account_page_asks_for_the_password_and_tokens_can_be_revoked(anbu, study):
    assert "not your current password" in change(anbu, "token", "wrong", name="x").text
    secret = re.search(r'readonly value="(\w+)"', change(anbu, "token", name="a script").text)[1]

    def works():
        return Client().get("/api/v1/projects/", headers={"Authorization": f"Token {secret}"}).status_code == 200

    study.owner.client.post("/account/", {"revoke": Token.objects.get().pk})
    assert works() and secret not in str(Token.objects.values())
    anbu.client.post("/account/", {"revoke": Token.objects.get().pk})
    assert not works()
    sign_in(client=(other := Client()))
    assert "too common" in change(anbu, "password", password="password1").text
    change(anbu, "password", password="another long one")
    assert is_in(anbu.client) and not is_in(other) and sign_in("another long one").status_code == 302


@pytest.mark.filterwarnings("ignore")
def test_openid_signs_in_only_those_who_connected_it(anbu, settings):
    def through_provider(client, subject, state="", **claims):
        asked = dict(parse_qsl(urlsplit(client.get("/login/openid/").url).query))
        assert asked["scope"] == "openid" and asked["code_challenge"]
        provider.claims = {"sub": subject, "aud": "mandram", "nonce": asked["nonce"]} | claims
        return client.get(asked["redirect_uri"], {"code": "made up", "state": state or asked["state"]})

    assert Client().get("/login/openid/").status_code == 404
    with openid_provider() as provider:
        settings.OIDC = {"issuer": provider.issuer, "client_id": "mandram", "secret": "x", "name": "The university"}
        assert "Sign in with The university" in Client().get("/login/").text
        # Being signed in is not enough to connect one.
        assert through_provider(anbu.client, "stranger").url == "/login/" and not Identity.objects.exists()
        change(anbu, "connect")
        assert through_provider(anbu.client, "anbu@example.org").url == "/account/"
        assert "example.org" not in str(Identity.objects.values())
        for wrong in ({}, {"sub": "x"}, {"state": "x"}, {"nonce": "x"}, {"aud": "x"}, {"iss": "x"}, {"exp": 1}):
            through_provider(client := Client(), "anbu@example.org", **wrong)
            assert is_in(client) == (not wrong), wrong
        turn_on_two_factor(anbu)
        assert through_provider(Client(), "anbu@example.org").url == "/login/code/"


def test_exports_downloads_erasures_and_role_changes_are_logged(study, anbu):
    study.load(table(["id", "text", "label"], ["a", "one", HD], ["b", "two", NONE]))
    path = issue_share(study.freeze(), "a lab", 1)[1]
    Event.objects.all().delete()
    study.owner.get("releases/1/download/")
    study.owner.client.get("/api/v1/projects/study/releases/1/files/?ids_only=true")
    study.owner.get("people/hours.csv")
    Client().post(path, {"name": "Ada", "email": "ada@example.org", "accept": "on"})
    study.owner.post(f"people/{anbu.member.pk}/", role="adjudicator", active="on")
    study.owner.post("privacy/erase/", origin_id="a", confirm="")
    erased = study.project.comments.get(state="erased").pk
    assert list(study.project.events.order_by("pk").values_list("actor", "action", "detail")) == [
        ("study-owner", "download", "study-v1.zip"),
        ("study-owner", "download", "study-v1-ids.zip"),
        ("study-owner", "download", "study-hours.csv"),
        ("ada@example.org", "download", "Release 1, by the link for a lab"),
        ("study-owner", "role", "anbu is now adjudicator"),
        (
            "study-owner",
            "erasure",
            f"Comments erased: 1 (id {erased}). Authors blocked: 0",
        ),
    ]
    assert "anbu is now adjudicator" in study.owner.get("log/").text


def test_the_deployment_check_is_clean_behind_a_proxy(tmp_path):
    environment = os.environ | {"MANDRAM_HOME": str(tmp_path), "MANDRAM_URL": "https://corpus.example.org"}
    command = [sys.executable, "-m", "django", "check", "--deploy", "--settings", "mandram.settings"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.stdout + result.stderr == "System check identified no issues (0 silenced).\n"


def link_for(coordinator, person):
    found = re.search(r"/join/[\w-]+/", coordinator.post(f"people/{person.member.pk}/", link="").text)
    return found and found[0]


def test_a_link_is_judged_again_when_it_is_used_and_never_shows_a_background(make_study, study, anbu):
    path = link_for(study.owner, anbu)
    elsewhere = make_study("other").person("anbu").member
    assert Client().get(path).status_code == 404
    elsewhere.delete()
    Labeller.objects.update(background={"community": "yes"})
    assert Client().post(path, {"password": PASSWORD}).status_code == 302
    assert list(Labeller.objects.values_list("background", flat=True)) == [{}]
    assert study.project.events.last().detail == "A link was used to recover the account of anbu"


def test_a_coordinator_cannot_take_anothers_account_by_demoting_them(study, anbu):
    for role in ("coordinator", "annotator"):
        study.owner.post(f"people/{anbu.member.pk}/", role=role, active="on")
        assert not link_for(study.owner, anbu)


def test_a_second_factor_left_half_made_cannot_be_finished_by_someone_else(anbu):
    key = re.search(r'id="key" readonly value="(\w+)', change(anbu, "two-factor").text)[1]
    sign_in(client=(later := Client()))
    assert key not in later.post("/account/", {"code": "1"}).text
    later.post("/account/", {"code": totp(b32decode(key))})
    assert sign_in().url == "/"


def test_an_alias_ignores_case_beyond_ascii(study):
    Client().post(issue_link(study.person("ángel").member.user), {"password": PASSWORD})
    assert sign_in(alias="ÁNGEL").status_code == 302
