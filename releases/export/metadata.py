"""A release for machines: the Hugging Face header, Croissant 1.0 with its responsible-AI terms, and citations."""

from typing import Any

import orjson
import yaml
from django.conf import settings

from corpus.language import OTHER, UNDETERMINED
from corpus.models import ALL
from corpus.privacy import MASKS
from corpus.tables import as_plain_latex
from releases.export.data import Data
from releases.files import count_unsettled
from releases.models import Release
from releases.options import SPLITS
from releases.statement import LICENCES, authors_of
from releases.tables import agreement_table

MEANINGS = {
    "id": "The comment's id in this corpus. It is not the platform's.",
    "source_id": "The comment's id on its platform, or in the file that it came from.",
    "platform": "youtube or twitter; null for an id from a plain table.",
    "text": "The comment, with personal data masked.",
    "language": "Its language, or all if the corpus was not sorted by language.",
    "group": "Comments that must stay on one side of any split share a group.",
    "fold": "Its fold for cross-validation, from 0.",
    "split": "train, dev or test.",
    "label": "Its label on this level; null if the level was not settled.",
    "rule": "How the label was settled: unanimous votes; enough that agreed; a majority or dawid-skene estimate of "
    "imported votes; partial, by votes that settle only a coarser level; decided in a session; or imported.",
    "shares": "The share of its votes that each class on this level got; null without votes.",
    "votes": "How many votes count toward it.",
    "copies": "How many identical comments it stands for.",
    "drawn": "How it came to be labelled: order, random, keywords, model, coordinator or imported.",
    "sampled": "Whether it is in the true random sample.",
    "context": "The comment that it replies to and those just before it in its thread, oldest first.",
}
SCALARS = {"fold": "int64", "votes": "int64", "copies": "int64", "sampled": "bool"}
SCRUBBING = (
    f"Personal data was replaced automatically on import, by the masks {', '.join(MASKS)}. "
    "Doubtful comments were held for a person to review. Some personal data may remain, and a comment can be traced "
    "by searching for its words."
)
_TERMS = "citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset jsonPath key md5"
_TERMS += " parentField path recordSet references regex repeated replace samplingRate separator source subField"
_TERMS += " transform equivalentProperty"
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def meaning(field: str) -> str:
    return MEANINGS.get(field) or MEANINGS[field.partition("_")[0]]


def title_of(release: Release) -> str:
    return str(release.statement.get("title") or release.project.name)


def _languages(release: Release) -> list[str]:
    known = set(release.summary["released"]) - {ALL, OTHER, UNDETERMINED}
    return sorted({part for code in known for part in code.split("-")})


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _yaml(values: dict[str, Any]) -> str:
    return yaml.safe_dump(_given(values), allow_unicode=True, sort_keys=False)


def _is_list(data: Data, field: str) -> bool:
    return field == "context" or any(field == f"label_{each.name}" and each.multi_label for each in data.levels)


def hub_header(data: Data) -> str:
    """The types are stated, or a column that starts with nulls would be misread."""
    release, shares = data.release, {f"shares_{level.name}": level.keys for level in data.levels}
    features = [
        {"name": field, "struct": [{"name": key, "dtype": "float64"} for key in shares[field]]}
        if field in shares
        else {"name": field, "list" if _is_list(data, field) else "dtype": SCALARS.get(field, "string")}
        for field in data.fields
    ]
    splits = [
        {"split": "validation" if part == "dev" else part, "path": f"splits/{part}.jsonl"}
        for part in SPLITS
        if data.rows[part]
    ]
    # `datasets` keys its cache on these settings and not on the files, and would serve an erased comment again.
    sums = {name: f"sha256 {checksum}" for name, checksum in data.spool.checksums().items()}
    configs = [{"config_name": "default", "description": sums["data.jsonl"], "default": True, "data_files": splits}]
    infos = [{"config_name": "default", "features": features}]
    if data.votes:
        types = {"id": "string", "annotator": "string", "independent": "bool", "set_aside": "bool"}
        vote = [{"name": name, "dtype": kind} for name, kind in (types | {"guideline": "int64"}).items()]
        configs.append({"config_name": "votes", "description": sums["votes.jsonl"], "data_files": "votes.jsonl"})
        infos.append({"config_name": "votes", "features": [*vote, {"name": "labels", "list": "string"}]})
    return _yaml(
        {
            "pretty_name": title_of(release),
            "language": _languages(release),
            "license": release.statement.get("licence", "unknown"),
            "task_categories": ["text-classification"],
            "tags": ["not-for-all-audiences"],
            "configs": configs,
            "dataset_info": infos,
        }
    )


def _authors(release: Release) -> list[tuple[str, str]]:
    return authors_of(release.statement) or [("Anonymous", "")]


def citation_file(release: Release) -> bytes:
    licence = release.statement.get("licence", "")
    values = {
        "cff-version": "1.2.0",
        "message": "Please cite this version of the dataset.",
        "type": "dataset",
        "title": title_of(release),
        "version": str(release.version),
        "date-released": f"{release.created:%Y-%m-%d}",
        "authors": [
            {"family-names": name, "given-names": given} if given else {"name": name}
            for name, given in dict.fromkeys(_authors(release))
        ],
        "license": licence.upper() if licence in LICENCES else None,
        "url": release.statement.get("url"),
    }
    return _yaml(values).encode()


def bibtex(release: Release) -> str:
    names = [
        f"{as_plain_latex(name)}, {as_plain_latex(given)}" if given else f"{{{as_plain_latex(name)}}}"
        for name, given in _authors(release)
    ]
    fields = {
        "author": " and ".join(names),
        "title": f"{{{as_plain_latex(title_of(release))}}}",
        "year": release.created.year,
        "note": f"Dataset, version {release.version}",
        "url": release.statement.get("url", "").replace("{", "%7B").replace("}", "%7D"),
    }
    lines = [f"  {name} = {{{value}}}," for name, value in _given(fields).items()]
    return "\n".join([f"@misc{{{release.project.slug}-v{release.version},", *lines, "}"])


def protocol(release: Release) -> str:
    """How labels were given and settled, in words that are true of this release."""
    summary, sentences = release.summary, []
    consensus = summary["consensus"]
    if imported := summary["drawn"].get("imported", 0):
        sentences.append(f"{imported:,} comments came with labels or votes that were made outside Mandram.")
    if imported > summary["rules"].get("imported", 0):
        sentences.append(f"Imported votes were settled by the {consensus['imported_votes']} rule.")
    if routed := summary["items"] - imported:
        sentences.append(
            f"{routed:,} comments were each shown, with their threads, to at least {consensus['annotators']} "
            f"annotators who could not see each other's votes. A label stood when {consensus['agreeing']} of them "
            "agreed."
        )
    sentences.append(f"Adjudication sessions decided {summary['rules'].get('decided', 0):,} of the labels.")
    return " ".join(sentences)


def croissant(data: Data) -> bytes:
    release, checksums = data.release, data.spool.checksums()
    answers, summary = release.statement, release.summary
    types = {"int64": "sc:Integer", "bool": "sc:Boolean"}
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"comments/{field}",
            "name": field,
            "description": meaning(field),
            "dataType": types.get(SCALARS.get(field, ""), "sc:Text"),
            "source": {"fileObject": {"@id": "data.jsonl"}, "extract": {"column": field}},
        }
        | ({"repeated": True} if _is_list(data, field) else {})
        for field in data.fields
        if not field.startswith("shares_")
    ]
    alphas = [
        f"{language}, level {level}: {alpha:.3f}"
        for language, level, alpha, *_ in agreement_table(release).rows
        if alpha is not None
    ]
    people, votes = summary["annotators"].get(ALL, (0, 0))
    judged = summary["items"] + count_unsettled(release)
    values = {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": title_of(release),
        "description": f"{data.rows.total():,} labelled social-media comments. They may include hateful language."
        + " The comments are model-written and the votes are simulated." * release.project.simulated,
        "version": f"{release.version}.0.0",
        "datePublished": f"{release.created:%Y-%m-%d}",
        "inLanguage": _languages(release),
        "creator": [
            {"@type": "sc:Person" if given else "sc:Organization", "name": f"{given} {name}".strip()}
            for name, given in authors_of(answers)
        ],
        "license": LICENCES.get(answers.get("licence", "")),
        "url": answers.get("url"),
        "citeAs": bibtex(release),
        "rai:dataCollection": answers.get("collection"),
        "rai:dataCollectionRawData": ", ".join(sorted(summary["formats"])),
        "rai:dataPreprocessingProtocol": [SCRUBBING],
        "rai:dataAnnotationProtocol": " ".join(filter(None, [protocol(release), answers.get("annotators")])),
        "rai:dataAnnotationPlatform": [f"Mandram {settings.VERSION}"],
        "rai:dataAnnotationAnalysis": alphas and [f"Krippendorff's alpha. {'; '.join(alphas)}."],
        "rai:annotationsPerItem": votes and f"{votes / judged:.2f} on average, from {people} annotators",
        "rai:annotatorDemographics": [f"{ask} {answer}: {n}" for ask, answer, n in summary["background"]["counts"]],
        "rai:personalSensitiveInformation": ["Comments may reveal what their writers believe, or who they are."],
        "rai:dataBiases": answers.get("biases", "").splitlines(),
        "rai:dataLimitations": summary["warnings"],
        "rai:dataUseCases": answers.get("uses", "").splitlines(),
        "rai:dataReleaseMaintenancePlan": "A version never changes, except that a new download applies erasures.",
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": name,
                "name": name,
                "contentUrl": name,
                "encodingFormat": "application/jsonlines",
                "sha256": checksum,
            }
            for name, checksum in checksums.items()
            if name.endswith(".jsonl") and "/" not in name
        ],
        "recordSet": [{"@type": "cr:RecordSet", "@id": "comments", "name": "comments", "field": fields}],
    }
    return orjson.dumps(_given(values), option=orjson.OPT_INDENT_2)
