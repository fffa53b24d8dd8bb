"""Builds the demo's study through the same use cases as a real one. Only the annotators are simulated."""

import io
import json
import random
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.urls import reverse
from django.utils.crypto import salted_hmac

from adjudication import sessions
from adjudication.agenda import Choice
from annotation import routing
from annotation.examples import add_example
from annotation.guidelines import publish
from annotation.labellers import record_consent
from annotation.models import Example
from annotation.schemes import create_project, taxonomy_of
from annotation.seats import find_seat
from annotation.taxonomy import presets
from annotation.votes import Cast, cast_vote
from baselines.runs import start_suite
from corpus.accounts import add_member
from corpus.importing.staging import stage
from corpus.jobs import finish_job
from corpus.models import Member, Project, Role
from corpus.sql import locked
from mandram.importing import start_import
from releases.freezing import start_freeze
from releases.options import Options

SLUG = "demo-study"
LANGUAGES = ["en", "ta", "ta-en"]
# Of each language's comments, the last few wait for the visitor's vote as the third.
LEFT_FOR_THE_VISITOR = 12
# The share of simulated votes that are drawn at random.
SLIPS = 0.06


def entrance_key() -> str:
    return salted_hmac("demo", "entrance", algorithm="sha256").hexdigest()[:24]


def entrance() -> str:
    return reverse("demo-enter", args=[entrance_key()])


def build_study(say: Callable[[str], object]) -> None:
    built = settings.HOME / "built"
    if built.exists():
        return
    call_command("flush", interactive=False, verbosity=0)  # An earlier attempt may have been interrupted.
    say("Making the demo's study: importing threads…")
    project = create_project("Demo study", presets()["homotransphobia"], LANGUAGES)
    Project.objects.filter(pk=project.pk).update(simulated=True)
    visitors = {role: add_member(project, f"demo-{role}", role) for role in Role.values}
    script = _import_threads(project)
    _write_guidelines(project)
    say("Simulating three annotators and a session…")
    _simulate_votes(project, script)
    _settle_some(visitors[Role.ADJUDICATOR], script)
    say("Freezing a release and training its baselines…")
    finish_job(start_freeze(project, Options()))
    finish_job(start_suite(project.releases.get()))
    sessions.start_session(visitors[Role.ADJUDICATOR], Choice(5, "en"))
    built.touch()


def _import_threads(project: Project) -> dict[int, dict[str, str]]:
    """Imports each video as yt-dlp would have saved it, and returns what the script says of each comment."""
    videos = tomllib.loads((Path(__file__).parent / "threads.toml").read_text(encoding="utf-8"))["videos"]
    script = {}
    for number, video in enumerate(videos, 1):
        comments: list[dict[str, Any]] = []
        for thread_number, thread in enumerate(video["threads"]):
            root = f"demo{number}x{thread_number}"
            for at, comment in enumerate(thread):
                origin_id = f"{root}.{at}" if at else root
                script[origin_id] = comment
                place = {"id": origin_id, "parent": root if at else "root"}
                comments.append(
                    place | {"text": comment["text"], "author": comment["author"], "author_id": comment["author"]}
                )
        scrape = {"id": f"demo-video-{number}", "title": video["title"], "extractor": "youtube", "comments": comments}
        upload = stage(project, [(f"video-{number}.info.json", io.BytesIO(json.dumps(scrape).encode()))])
        upload.language = video["language"]
        finish_job(start_import(project, upload))
    return {pk: script[origin_id] for pk, origin_id in project.comments.values_list("id", "origin_id")}


def _write_guidelines(project: Project) -> None:
    text = "## Reading a comment\n\n- Judge what it **says**, not who said it.\n- Sarcasm counts as what it means."
    glossary = {
        "ta": "திருநங்கை: a trans woman; the respectful word",
        "ta-en": "thirunangai: a trans woman; the respectful word",
    }
    publish(project, 1, "The first guidelines.", text, glossary)
    for comment, label, why in (
        ("It took my family two years, and now we are closer than ever.", "hope-speech", "It offers someone hope."),
        (
            "Some people say it is a disease. They are wrong.",
            "counter-speech",
            "It quotes an insult only to reject it.",
        ),
    ):
        add_example(project, Example.Use.PRACTICE, [label], why, text=comment)


def _simulate_votes(project: Project, script: dict[int, dict[str, str]]) -> None:
    chance, leaves = random.Random(0), [leaf.key for leaf in taxonomy_of(project).leaves]
    for number in (1, 2, 3):
        member = add_member(project, f"simulated-{number}", Role.ANNOTATOR)
        record_consent(member.pk)
        for language in LANGUAGES:
            seat = find_seat(member.user_id, SLUG)
            assert seat
            seat.languages = [language]
            tasks = project.comments.filter(language=language, tasks__isnull=False).count()
            with locked(project.pk):
                for _ in range(tasks - LEFT_FOR_THE_VISITOR * (number == 3)):
                    [comment] = routing.claim(seat, 1)
                    line, draw = script[comment], chance.random()
                    second_thought = line.get("also", line["label"]) if draw < 0.5 else line["label"]
                    choice = chance.choice(leaves) if draw < SLIPS else second_thought
                    cast_vote(
                        seat, Cast(comment, choice, seconds=chance.uniform(4, 14), unsure="also" in line and draw < 0.2)
                    )


def _settle_some(adjudicator: Member, script: dict[int, dict[str, str]]) -> None:
    for language in LANGUAGES:
        session = sessions.start_session(adjudicator, Choice(2, language))
        sessions.join_session(session, adjudicator)
        while item := sessions.item_at(session, session.position):
            label = script[item.task.comment_id]["label"]
            sessions.decide(
                session,
                session.version,
                adjudicator,
                [label],
                "A simulated decision.",
                "precedent" * (not item.position),
            )
        sessions.close(session, session.version)
