"""What can be asked for by name. A browser may only choose from these lists, never give a path or an address."""

from pathlib import Path

from django.conf import settings

from baselines.suites import Suite, presets, read_suite
from corpus.errors import Refused

FOLDERS = {"encoder": "encoders", "vectors": "vectors"}
HUB_ENCODERS = (
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


def _installed(folder: str) -> list[Path]:
    return sorted(Path(settings.HOME, folder).glob("[!.]*"))


def suite_files() -> dict[str, Path]:
    """This installation's own suites. None can take a built-in one's name."""
    files = (path for path in _installed("suites") if path.suffix == ".toml" and path.is_file())
    return {path.stem: path for path in files if path.stem not in presets()}


def find_suite(name: str) -> Suite:
    if name in presets():
        return presets()[name]
    if name in (files := suite_files()):
        return read_suite(files[name])
    raise Refused(f"There is no suite called {name[:60]}; the suites are {', '.join([*presets(), *files])}.")


def pretrained(setting: str) -> dict[str, str]:
    """The encoders or the word vectors on offer: each one's name, and where it is."""
    found = {path.name: str(path.absolute()) for path in _installed(FOLDERS[setting])}
    return found | {name: name for name in HUB_ENCODERS if setting == "encoder"}
