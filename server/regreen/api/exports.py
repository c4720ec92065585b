"""The names that `regreen.api` offers. Of the engine: records, and functions of plain values."""

# mypy: implicit-reexport
# ruff: noqa: F401

from regreen.api.arguments import chosen, context_of, ids_of, tests_for
from regreen.api.assistant import Assistant, disputed
from regreen.api.branches import Branch
from regreen.api.browsing import Browsing, Link, has_words
from regreen.api.changes import commit_log, watching
from regreen.api.codebase import Codebase, language_name, test_name
from regreen.api.diagnoses import diagnose
from regreen.api.evaluation import Evaluation
from regreen.api.file_changes import FileChanges, watching_files
from regreen.api.health import Check, check_health
from regreen.api.learning import Learning
from regreen.api.offers import (
    FINISH,
    UPDATE,
    Offer,
    ShownChange,
    beyond_the_causes,
    change_behind,
    is_open_choice,
    offers_of,
    proved_first,
)
from regreen.api.records import (
    alternative_record,
    diagnosis_record,
    location_record,
    recalled_records,
    repair_record,
)
from regreen.api.results import Basis, KnownResults, Result
from regreen.api.reviews import check_change, review_record
from regreen.api.roots import (
    can_be_project,
    file_in,
    member_around,
    no_project,
    place_for,
    project_root,
)
from regreen.api.tasks import do_task, plan_task
from regreen.api.topic import is_about_code
from regreen.api.worker import Work, Worker
from regreen.api.workspace import Workspace
from regreen_experts.core.controls import printable, spelled_out
from regreen_experts.core.errors import Cancelled, RegreenError
from regreen_experts.core.events import (
    BestGuess,
    Event,
    Explained,
    Progress,
    ProvisionalFix,
    Spent,
    Withdrawn,
)
from regreen_experts.core.job import Job
from regreen_experts.core.patch import Change, Hunk, Patch
from regreen_experts.core.sources import split_lines
from regreen_experts.core.words import clip, counted, first_line, listed
from regreen_experts.evaluation.experiments import Ablation, Curve
from regreen_experts.evaluation.outcomes import Outcome, Totals
from regreen_experts.evaluation.report import Experiment, Report
from regreen_experts.evaluation.search import Answer, Scores
from regreen_experts.evidence.cause import Cause, main_cause
from regreen_experts.evidence.news import Broke, LineValues, Named, Shown, SuspectsFound, Tested
from regreen_experts.evidence.results import Failure, Frame, Run, file_of, function_id, is_within
from regreen_experts.evidence.suspect import Suspect
from regreen_experts.learning.flywheel.drafts import Standing
from regreen_experts.learning.note_importer import Learned
from regreen_experts.pipelines.check import Review
from regreen_experts.pipelines.diagnose import Diagnosis
from regreen_experts.pipelines.diagnosis.findings import Complaint, Values
from regreen_experts.pipelines.live.news import Located, News, Prepared
from regreen_experts.pipelines.report import FailureGroup, Location, Repair
from regreen_experts.pipelines.trajectory import Step
from regreen_experts.registry import GENERALIST, Expert, Pipeline
from regreen_experts.symbols import Symbol
from regreen_experts.symbols.ids import split_id
from regreen_memory import CAUSE, FIX, REASON, Anchor, Kind, Note, Recalled, body_of
from regreen_memory.atomic import write_all
from regreen_memory.exchange.export import note_record
from regreen_memory.notes.note import Layer, Relation, Severity
from regreen_memory.store.ledger import Usage
