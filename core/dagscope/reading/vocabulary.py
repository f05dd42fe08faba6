"""What a column's name says that it is for, however its words are joined."""

import re
from functools import lru_cache

_UNIT = re.compile(r"\(.*\)|\[.*\]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|[#%]")
_NUMBERED = r"(?: ?(?:id|key|code|no|nr|num|number|name|label|index|idx|#))"


@lru_cache(maxsize=2**16)
def words(name: str) -> str:
    """The name in lower case, with one space between its words, and without a unit in brackets."""
    return " ".join(_WORD.findall(_UNIT.sub("", name) or name)).lower()


class Names:
    """A kind of name, as a pattern for all of its ``words``: ``"SubjectID" in PERSON``."""

    def __init__(self, pattern: str) -> None:
        self.pattern, self._match = pattern, re.compile(pattern).fullmatch

    def __contains__(self, name: object) -> bool:
        return self._match(words(str(name))) is not None


def _either(*kinds: Names) -> Names:
    return Names("|".join(kind.pattern for kind in kinds))


def _numbered(pattern: str) -> Names:
    return Names(rf"(?:{pattern}){_NUMBERED}?")


def _spelling(pattern: str) -> Names:
    """For words so telling that they count inside others too, as in CALLSOFFERED."""
    return Names(rf".*(?:{pattern}).*")


def _containing(pattern: str) -> Names:
    return Names(rf"(?:.* )?(?:{pattern})(?: .*)?")


# What puts rows into groups.
PERSON = _numbered(
    "(?:src )?subjects?|subj|sub|participants?|patient|person|individual|respondent|animal|mouse|pid|ptid"
)
SESSION, RUN, TASK = _numbered("session|ses|visit|wave"), _numbered("run|scan"), _numbered("task")
SETTING = _numbered("environment|env|condition|cond|experiment|regime|context|site|cohort|batch")
GROUP = _numbered("group|dataset|id")
WHO = _either(PERSON, Names("id"))
PERIOD = _numbered("block|trial|day")
#: The names that give domains however few rows each has, the likeliest first.
DOMAIN_KINDS = (_numbered("domain"), PERSON, SESSION, SETTING, RUN, TASK, GROUP)
DOMAIN = _either(*DOMAIN_KINDS)
#: What no measurement changes, and what the measurements may have brought about.
BACKGROUND = _containing(
    r"sex|gender|race|ethn\w*|species|country|nation|state|region|city|school|treat\w*|arm|stimul\w*"
)
OUTCOME = _containing(r"outcome|result|response|answers?|choice|chosen|decision|vote|target|depvar|y")
#: Such a column keeps its spelling: 007 stays 007, and a condition may be called None.
LABEL = _either(DOMAIN, PERIOD)
#: Where one of these changes, a new recording begins.
RECORDING = _either(PERSON, SESSION, RUN, _numbered("day"))

# What numbers the rows.
IDENTIFIER = Names(r"(?:.* )?id(?: ?no)?|(?:user|resp|hh|e|u)id|identifier|seqn|unnamed 0")
#: Whole numbers under these names count rows, in whatever order they come.
COUNTER = _either(
    IDENTIFIER,
    _numbered("beep|prompt|trial|occasion|time ?point|row|obs|observation"),
    Names(rf"(?:day|week|frame|volume|sample|measurement|record|case){_NUMBERED}"),
)
#: These may also be measured, as a reaction time is, so their values must keep an order too.
CLOCK = Names(
    r"(?:|t|tp|tr|(?:frame |elapsed )?times?|zeit|time ?stamp|date ?time|date|datum|day|year|month|week|"
    r"quarter|seconds?|minutes?|onset|index|idx|no|nr|#|frame|scan|sample|step|counter|interval|block|"
    rf"sub brick|unnamed \d+|level 0)(?:{_NUMBERED}| s| sec| ms| min)?"
)
#: Any name for what identifies a row, and is not measured.
KEY = _either(LABEL, COUNTER, CLOCK)
DATE = Names(r"(?:.* )?(?:date|datum|day|datetime|time|timestamp|stamp|start|sent|scheduled|origination)")
HOUR = Names(r"hour(?: of day| beginning| starting| ending)?|hr|stunde")
MINUTE = Names(r"minute|minute of hour")
END = _containing("end|ending|endtime|stop")
SLOT = Names(r"time|hour|interval|slot|period")
INTERVAL_END = Names(rf"(?:(?:{SLOT.pattern}) ?)?end(?:ing)?(?: ?time)?")
TIME_OF_DAY = _either(
    SLOT, INTERVAL_END, Names(r"(?:interval ?)?start ?time|interval ?(?:start|time)|time of day|hhmm")
)
CALENDAR = Names(
    r"dow|w(?:eek)? ?day|day ?of ?(?:week|month|year)|day|week|month|quarter|year|"
    r"(?:is ?)?(?:holiday|weekend)"
)

#: What Qualtrics, LimeSurvey and REDCap record of each response. The first tells their exports.
RESPONSE_ID = Names("response id|start ?language|redcap .*")
RESPONSE_RECORD = Names(
    "status|progress|duration|finished|location (?:latitude|longitude)|distribution channel|user language|"
    "last ?page|seed|.* complete"
)

# Long tables.
MEASURED = _numbered(
    "roi|region|parcel|node|channel|electrode|sensor|variable|var|measure|metric|kpi|item|feature"
)
VALUE = Names(r"values?|val|bold|signal|mean|activity")

# Calls.
ONLY_COUNT = Names("counts?|calls|offered|volume|arrivals|contacts|anrufe|n")
COUNT = _either(_containing(ONLY_COUNT.pattern), _spelling("(?<!re)calls|offered"))
DEMAND = _spelling("offer|arriv|received|incoming|inbound|presented|queued|entered")
NOT_DEMAND = _spelling(
    "aban|abd|lost|missed|agent|staff|transfer|(?<![a-z])out|outbound|forecast|rate|%|avg|time|level"
)
_OF_CALLS = r"(?:(?:calls|contacts|n|t|total) ?)*(?:{})(?: ?calls| contacts| count| incoming| inbound)?"
ANSWERED = Names(_OF_CALLS.format("answer(?:ed)?|handled?|acd(?= ?calls)"))
ABANDONED = Names(_OF_CALLS.format("abandon(?:ed|s)?|aband?|abn|missed|lost"))
HANDLING = _containing("aht|handle|handling")
TALK = _containing("talk|acd ?time|billsec")
HOLD = _containing("hold(?:time)?")
WRAP_UP = _containing("acw(?:time)?|wrap(?:up)?|after (?:call|contact) work")
DURATION = _either(HANDLING, TALK, _containing("duration|(?:service|ser) time"))
MEAN, SUM = _containing("aht|avg|average|mean"), _containing("total|sum")
#: A leading “min” is the least, and a trailing one the unit.
EXTREME = _either(_containing("max|maximum|minimum|longest|shortest"), Names("min .*"))
QUEUE = _containing("queue|csq|skill|split|service|type|campaign")
QUEUE_ONLY = _numbered("queue|skill|split")
DIRECTION = Names("(?:call |contact )?direction|initiation method")
#: Calls that the centre made itself, as a column of directions names them.
OUTGOING = Names("out(?:bound|going)?(?: .*)?|internal")
CALL_ID = Names("(?:call|contact|conversation|interaction|linked) ?id")
CALL_DETAIL = _containing(r"calls?|calling|billsec|agent|queue|wait\w*|handle|talk|hold|abandon\w*")

# Rows and columns that sum up others.
SUMMARY = Names(r"(?:grand |sub ?)?(?:totals?|sum|summe|gesamt|mean|average|avg)")
#: A summary only where the place says so too: “SD” may be a state, and “total protein” a variable.
STATISTIC = _containing(rf"{SUMMARY.pattern}|all|median|(?:min|max)(?:imum)?|peak|sd|std|stdev|sem?")

#: The nuisance signals of fMRIPrep, XCP-D and CONN.
CONFOUND = Names(
    r"(?:(?:trans|rot) [xyz]|framewise displacement|(?:std )?dvars|rmsd|global signal|csf|(?:white|gr[ae]y) "
    r"matter|[atcw] comp cor|cosine|motion outlier|non steady state|effect of|realignment|scrubbing|qc)"
    r"(?: .*)?"
)
#: Any name that some rule for columns looks into.
TELLING = _either(KEY, DATE, HOUR, TIME_OF_DAY, QUEUE_ONLY, RESPONSE_RECORD)
