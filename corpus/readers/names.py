"""What people call their columns. Each list is in order of preference, in the form that `plain` gives."""

import re
from functools import lru_cache


def _list(names: str) -> tuple[str, ...]:
    return tuple(names.split())


# A name here beats any in the next list; two from the last list in one table are a question for the user.
TEXT = _list(
    "full_text text_original raw_content comment_text comment_body comment_content tweet_text text texto "
    "text_display raw_text original_text"
)
OTHER_TEXT = _list(
    "comment comments content body tweet tweets message lyrics sentence post review reply utterance selftext "
    "test_case comentario comentarios contenido mensaje tuit letra frase texte commentaire kommentar கருத்து உரை"
)
TEXT_WORDS = frozenset(_list("text txt texto comment comments content body tweet message sentence lyrics review"))
ID = _list("comment_id cid tweet_id status_id id_str item_id message_id text_id case_id id post_id")
PARENT = _list(
    "parent_id parent_comment_id parent in_reply_to_status_id_str in_reply_to_status_id "
    "in_reply_to_tweet_id in_reply_to_id in_reply_to reply_to_id reply_to replied_to"
)
AUTHOR = _list(
    "author_channel_id author_id user_id username screen_name author_username user_screen_name handle "
    "author user comment_author commenter commenter_name "
    "usuario autor author_display_name author_name display_name nickname name nombre "
    "full_name author_fullname profile_name posted_by commented_by பெயர்"
)
VIDEO = _list("video_id video video_url")
LABEL = _list(
    "gold_label label_gold final_label label_final gold label labels category categories class annotation "
    "classification etiqueta categoria categoría clase வகை"
)
# These are label columns only if the taxonomy knows their values, or beside a column of annotators.
MAYBE_LABEL = _list("vote rating answer judgment judgement choice target tag tags sentiment y")
ANNOTATOR = _list(
    "annotator_id annotator annotator_name rater_id rater coder_id coder worker_id worker labeler labeller "
    "judge anotador"
)
CONVERSATION = _list("conv_id conversation_id dialogue_id dialog_id item unit")
CONTEXT = _list("context parent_text parent_comment parent_body")
# Columns that hold small numbers, true and false, or prose, and yet are neither labels nor comments.
METADATA_WORDS = frozenset(
    _list(
        "id ids index idx no number num n row unnamed unit count counts total like likes dislikes votes upvotes ups "
        "downs score confidence reply replies retweet retweets retweeted quote quotes favorite favorites favourites "
        "favorited shares views followers verified pinned edited heart hearted public owner sensitive truncated depth "
        "level length date time timestamp at year url link lang language split fold batch round title description "
        "bio location source note notes remark remarks reason pred prediction predicted maj majority agreement "
        "hashtags mentions keyword query எண்"
    )
)

KNOWN = frozenset(TEXT + OTHER_TEXT + ID + PARENT + AUTHOR + VIDEO + LABEL + ANNOTATOR)
LONGEST = 300
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_GAP = re.compile(r"[\s_\-.:/()\[\]\"'#?*\ufeff]+")
_REMARK = re.compile(r"\s\([^()]*[^\W\d][^()]*\)\s*$")
_BY_LETTERS = {name.replace("_", ""): name for name in sorted(KNOWN)}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`commentText`, `COMMENTTEXT` and `Comment text` are all `comment_text`."""
    # Any cell may be tried as a name, and patterns that suit names take quadratic time on a long one.
    if len(name) > LONGEST:
        name = name[: LONGEST // 2] + name[-LONGEST // 2 :]
    # As in "Name (click to view profile)". On other columns a remark may be all that tells two of them apart.
    if (bare := _REMARK.sub("", name, 1)) != name and not _REMARK.search(bare) and plain(bare) in AUTHOR:
        return plain(bare)
    words = _GAP.sub("_", _WORD_START.sub("_", name)).strip("_").casefold()
    return _BY_LETTERS.get(words.replace("_", ""), words)


def letters(name: str) -> str:
    return plain(name).replace("_", "")


def words(name: str) -> list[str]:
    return plain(name).split("_")


def forms(name: str) -> tuple[str, str]:
    """A column's name, and that of its last step if it is a path such as `data.text`."""
    path, _, last = name.rpartition(".")
    about_another = not {"user", "author", "video", "parent", "quoted", "retweeted", "replies"}.isdisjoint(words(path))
    return plain(name), plain(name if about_another else last)


def is_text_name(name: str) -> bool:
    return forms(name)[1] in TEXT + OTHER_TEXT


def is_metadata(name: str) -> bool:
    # "votes" are likes, but "votes.asha" is a vote.
    return not METADATA_WORDS.isdisjoint(plain(name).removeprefix("votes_").split("_"))
