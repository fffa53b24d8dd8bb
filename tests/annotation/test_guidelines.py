import io

import pytest

from annotation.guidelines import as_html
from annotation.models import Vote
from annotation.schemes import taxonomy_of
from annotation.taxonomy import from_file, from_names, presets
from mandram import curation
from tests.study import COUNTER, HD, HOPE, HT, NONE, files_of, rows_of


def publish(study, version, text, **form):
    return study.owner.post("guidelines/edit/", version=version, text=text, publish="", **form)


def test_markdown_has_links_but_no_markup_scripts_or_images():
    html = as_html(
        "# Rules\n[video](https://example.org) <b>x</b> [bad](javascript:alert(1)) ![i](https://example.org/i)"
    )
    assert "<h2>Rules</h2>" in html and '<a href="https://example.org">video</a> &lt;b&gt;' in html
    assert "<img" not in html and 'href="javascript' not in html


def test_each_vote_records_its_version_and_annotators_are_shown_what_changed(study):
    study.add("one", "two", "three")
    person = study.person("anbu")
    assert person.get("label/").status_code == 200
    first, second, third = person.next()
    person.vote(first, NONE)
    publish(study, 1, "Keep this.\nSarcasm counts.")
    assert person.api("votes", item=second["id"], labels=[NONE], guideline=1).json()["guideline"] == 2
    assert person.get("label/").url == "/p/study/guidelines/"
    person.post("guidelines/", version=2)
    publish(study, 2, "Keep this.\nSarcasm is mockery.", change="On sarcasm", **{"glossary-all": "9 : a slur"})
    page = person.get("guidelines/")
    assert page.context["changes"] == [(False, "Sarcasm counts."), (True, "Sarcasm is mockery."), (True, "9: a slur")]
    assert "On sarcasm" in page.text
    person.vote(third, NONE)
    assert list(Vote.objects.order_by("pk").values_list("guideline", flat=True)) == [1, 1, 3]


def test_a_stale_or_bad_edit_is_refused_with_the_text_kept(study):
    publish(study, 1, "The first edit")
    for page in (publish(study, 1, "Long work"), publish(study, 2, "Long work", **{"glossary-all": "no colon"})):
        assert (page.status_code, "Long work" in page.text) == (400, True)
    publish(study, 2, "The first edit")
    assert study.project.guidelines.count() == 2


def test_erasure_reaches_every_quotation_in_guidelines_examples_and_releases(study):
    quote = "my zanzibar marmalade confession"
    study.vote_as({quote: [HOPE] * 3, "plain": [NONE] * 3, "other": [HD] * 3})
    publish(study, 1, f"For example: {quote}")
    Editor(study).set(HOPE, examples=quote).publish()
    study.owner.post(
        f"examples/?comment={study.comment('zanzibar').pk}", use="practice", labels=HOPE, explanation="marmalade"
    )
    release = study.freeze()
    assert "zanzibar" in files_of(release)["guidelines.md"]
    curation.erase(study.project, curation.plan_erasure(study.project, ids=[study.comment("zanzibar").pk]))
    release.refresh_from_db()
    left = [*study.project.guidelines.values(), *study.project.examples.values(), files_of(release), Editor(study).form]
    assert "marmalade" not in str(left)


class Editor:
    """Fills in the taxonomy editor's form as a browser would."""

    def __init__(self, study):
        self.study = study
        self._read(study.owner.get("taxonomy/"))

    def _read(self, page):
        self.page, self.keys = page, [row.get("key") for row in page.context["rows"]]
        self.form = {name: page.context[name] for name in ("draft", "version")}
        for at, row in enumerate(page.context["rows"][:-1]):
            self.form |= {f"{at}-{field}": row[field] for field in ("key", "name", "parent", "definition")}
            self.form |= {f"{at}-examples": "\r\n".join(row["examples"]), f"{at}-aliases": ", ".join(row["aliases"])}
            self.form |= {f"{at}-{field}": "on" for field in ("multiple", "retired") if row[field]}
        for at, level in enumerate(page.context["levels"][:-1]):
            self.form |= {f"level-{at}-name": level["name"], f"level-{at}": list(level["labels"])}

    def set(self, key, **fields):
        self.form |= {f"{self.keys.index(key)}-{field}": value for field, value in fields.items()}
        return self

    def update(self, **form):
        self._read(self.study.owner.post("taxonomy/", **self.form | form))
        return self

    def publish(self):
        answer = self.study.owner.post("taxonomy/", **self.form, publish="")
        self.study.project.scheme.refresh_from_db()
        return answer


VOTES = {"insult": [HD] * 3, "mixed": [HD, HT, HT], "kind": [HOPE] * 3, "reply": [COUNTER] * 3, "plain": [NONE] * 3}


def test_renaming_and_retiring_lose_no_vote_and_queue_nothing(study):
    people = study.vote_as(VOTES)
    alphas = study.alphas()
    Editor(study).set(HOPE, name="Encouragement").set(COUNTER, retired="on").publish()
    taxonomy = taxonomy_of(study.project)
    assert (taxonomy.describe(HOPE), taxonomy.describe(HOPE, "ta")) == ("Encouragement", "Encouragement")
    assert taxonomy.describe(HD, "ta") == presets()["homotransphobia"].describe(HD, "ta")
    assert (study.alphas(), people[0].next()) == (alphas, [])
    assert "has been retired" in people[0].vote({"id": study.comment("plain").pk}, COUNTER).json()["detail"]
    assert [row["label_7"] for row in rows_of(study.freeze())][3] == COUNTER


def test_only_a_split_labels_comments_are_queued_again(study):
    people = study.vote_as(VOTES)
    editor = Editor(study).set(None, name="Slur", parent=HD).update()
    assert (people[0].next(), study.project.guidelines.count()) == ([], 1)
    editor.set(None, name="Stereotype", parent=HD).publish()
    assert [level.name for level in taxonomy_of(study.project).levels] == ["3", "5", "7", "8"]
    assert [person.label_all(lambda text: "slur") for person in people] == [["insult", "mixed"]] * 3
    assert Vote.objects.filter(choice=HD, standing="counted").count() == 4
    assert [(row["label_3"], row["label_8"]) for row in rows_of(study.freeze())][:2] == [("homophobic", "slur")] * 2


def test_a_used_label_cannot_be_removed_but_an_unused_one_can(study):
    study.vote_as(VOTES)
    assert "Retire it instead" in Editor(study).set(HOPE, remove="on").publish().text
    assert "is under a label that was removed" in Editor(study).set("transphobic", remove="on").publish().text
    Editor(study).set("transphobic-threatening", remove="on").publish()
    assert list(study.alphas()) == ["3", "5", "6"]


def test_a_new_level(study):
    editor = Editor(study)
    editor.form |= {"level-3-name": "severity", "level-3": ["transphobic", "non-anti-lgbt"]}
    editor.publish()
    assert taxonomy_of(study.project).levels[1].keys == (HD, HT, "transphobic", "non-anti-lgbt")


@pytest.mark.parametrize("preset", presets())
def test_a_taxonomy_goes_out_and_comes_in_as_a_file_whole(make_study, preset):
    source, target = make_study("source", preset), make_study("target")
    exported = source.owner.get("taxonomy.toml").content
    Editor(target).update(file=io.BytesIO(exported)).publish()
    for taxonomy in (from_file(exported), taxonomy_of(target.project)):
        assert (taxonomy.labels, taxonomy.levels) == (presets()[preset].labels, presets()[preset].levels)
        assert [each.translations for each in taxonomy.walk()] == [
            each.translations for each in presets()[preset].walk()
        ]


def test_a_flat_list_is_nested_split_and_reordered_and_still_has_a_column(make_study):
    study = make_study(taxonomy=from_names(["insult", "threat", "fine"]))
    study.vote_as({"one": ["insult"] * 3, "two": ["threat"] * 3, "three": ["fine"] * 3})
    editor = Editor(study).set(None, name="வசை").update().set("insult", parent="வசை").set("threat", parent="வசை")
    editor.update().set(None, name="Slur", parent="insult").update().set(None, name="Mockery", parent="insult")
    editor.update().set("mockery", place=3).publish()
    assert [leaf.key for leaf in taxonomy_of(study.project).leaves] == ["mockery", "slur", "threat", "fine"]
    assert [row["label_3"] for row in rows_of(study.freeze())] == ["insult", "threat", "fine"]


def test_retiring_a_label_keeps_votes_in_flight_and_drops_examples_that_nobody_could_pass(study):
    study.add("one")
    study.owner.post("examples/", use="practice", text="practice", labels=HOPE)
    person = study.person("anbu")
    [item] = person.next()
    Editor(study).set(HOPE, retired="on").publish()
    assert person.api("votes", item=item["id"], labels=[HOPE], guideline=1).json()["standing"] == "counted"
    assert not study.project.examples.exists()
    assert (True, "Non-anti-LGBT+ content › Hope speech (retired)") in person.get("guidelines/").context["changes"]
