"""A project with a cast, driven in this process through the use cases, pages and API."""

import csv
import io
import itertools
import json
import zipfile

from django.test import Client

from adjudication import sessions
from adjudication.agenda import Choice
from annotation.agreement.report import measure_project
from annotation.labellers import record_consent
from annotation.progress import labelling_progress, tally_tasks
from annotation.schemes import create_project
from annotation.taxonomy import presets
from corpus.accounts import add_member
from corpus.importing.staging import stage
from corpus.jobs import finish_job
from corpus.listing import list_comments
from mandram.importing import start_import
from releases.export.packing import Export, stream_zip
from releases.freezing import start_freeze
from releases.options import Options

HD, HT, TD, TT, COUNTER, HOPE, NONE = (leaf.key for leaf in presets()["homotransphobia"].leaves)
REQUESTS = itertools.count()


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def scrape(*comments):
    """A youtube-comment-downloader file, from (id, author, text). A reply's id is its parent's, a dot and more."""
    return "".join(
        json.dumps({"cid": cid, "text": text, "time": "1 day ago", "author": author, "channel": f"UC-{author}"}) + "\n"
        for cid, author, text in comments
    )


class Person:
    def __init__(self, study, member):
        self.member, self.slug, self.client = member, study.project.slug, Client()
        self.client.force_login(member.user)

    def get(self, page, **query):
        return self.client.get(f"/p/{self.slug}/{page}", query)

    def post(self, page, **form):
        return self.client.post(f"/p/{self.slug}/{page}", form)

    def api(self, route, **body):
        return self.client.post(f"/api/v1/projects/{self.slug}/{route}/", body, "application/json")

    def next(self):
        return self.api("next").json()["items"]

    def vote(self, item, *labels, request_id=None):
        return self.api("votes", item=item["id"], labels=labels, request_id=request_id or f"r{next(REQUESTS)}")

    def label_all(self, choose=lambda text: NONE):
        """Returns the texts that were labelled, in order."""
        texts, items = [], self.next()
        while items:
            texts.append(items[0]["text"])
            items = self.vote(items[0], *choose(items[0]["text"]).split(",")).json()["items"]
        return texts


class Study:
    def __init__(self, name="study", taxonomy="homotransphobia", **options):
        chosen = presets()[taxonomy] if isinstance(taxonomy, str) else taxonomy
        self.project = create_project(name, chosen, **options)
        self.owner = self.person(f"{name}-owner", "coordinator", consent=False)

    def person(self, alias, role="annotator", languages=(), consent=True):
        member = add_member(self.project, alias, role, languages)
        if consent:
            record_consent(member.pk)
        return Person(self, member)

    def annotators(self, count=3):
        return [self.person(f"{self.project.slug}-{number}") for number in range(count)]

    def start_import(self, *files, name="comments.csv", language="", spellings=None, **columns):
        """Each file is its text, or a path."""
        named = [(name, each.encode()) if isinstance(each, str) else (each.name, each.read_bytes()) for each in files]
        upload = stage(self.project, [(name, io.BytesIO(content)) for name, content in named])
        upload.columns, upload.language, upload.spellings = [columns] * len(files), language, spellings or {}
        return start_import(self.project, upload)

    def load(self, *files, **options):
        return finish_job(self.start_import(*files, **options)).result

    def finish_jobs(self):
        for job in self.project.jobs.filter(state="queued"):
            finish_job(job)

    def add(self, *texts, **options):
        return self.load(table(["text"], *([text] for text in texts)), **options)

    def comments(self):
        return list(list_comments(self.project))

    def texts(self):
        return [comment["text"] for comment in self.comments()]

    def comment(self, words):
        return self.project.comments.get(text__contains=words)

    def vote_as(self, votes):
        """Imports each text, and has three annotators give it these votes."""
        self.add(*votes)
        people = self.annotators()
        for at, person in enumerate(people):
            person.label_all(lambda text, at=at: votes[text][at])
        return people

    def alphas(self, language="all", metric="nominal"):
        rows = measure_project(self.project, tally_tasks(self.project), metric)["results"]
        return {row["level"]: row["alpha"] for row in rows if row["language"] == language}

    def progress(self):
        return labelling_progress(self.project, tally_tasks(self.project))

    def session(self, size=30):
        record_consent(self.owner.member.pk)
        return sessions.start_session(self.owner.member, Choice(size))

    def freeze(self, folds=2, seed=0, **options):
        job = finish_job(start_freeze(self.project, Options(folds, seed, **options)))
        return self.project.releases.get(version=job.result["version"])


def files_of(release, ids_only=False):
    with zipfile.ZipFile(io.BytesIO(b"".join(stream_zip(Export(release, ids_only))))) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rows_of(release, name="data.jsonl", ids_only=False):
    return [json.loads(line) for line in files_of(release, ids_only)[name].splitlines()]
