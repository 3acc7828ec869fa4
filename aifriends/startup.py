"""The steps that the commands share. Each fails with one line that names the fix."""

import os

from django.core.management import CommandError, call_command
from django.core.management.base import OutputWrapper
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.module_loading import import_string

from chatmemory.conf import options
from chatmemory.errors import KeyRejected, ModelError, TooSlow, UnusableReply
from chatmemory.providers import get_provider
from soulmates import prompts

DEMO_WARNING = (
    "The small demo model is in use: its Korean is weak and it often ignores its memory. For a better one, "
    "see docs/models.md (LLM_MODEL, or LLM_PROVIDER=openai or gemini)."
)
FIXES = {
    KeyRejected: "Check LLM_API_KEY.",
    TooSlow: "Raise LLM_TIMEOUT, or choose a faster LLM_MODEL.",
    UnusableReply: "Choose an LLM_MODEL that can answer in JSON.",
}


def command_line(command: str) -> str:
    """As the operator must type it: after `uv run`, the program is not on their PATH."""
    return f"{'uv run ' if 'UV_RUN_RECURSION_DEPTH' in os.environ else ''}aifriends {command}"


def check_configuration() -> None:
    if problems := prompts.problems():
        raise CommandError(f"Check PROMPTS_DIR and PROMPT_VERSION: {'; '.join(problems)}")
    for path in options().advisors:
        try:
            import_string(path)
        except ImportError as error:
            raise CommandError(f"EXTRA_ADVISORS names {path}, which can't be imported: {error}") from None


def migrations_are_pending() -> bool:
    try:
        executor = MigrationExecutor(connection)
    except Error as error:
        raise CommandError(f"The database can't be used ({error}). Check DATABASE_URL.") from None
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def ready_database(*, migrate: bool) -> None:
    if not migrations_are_pending():
        return
    if not migrate:
        raise CommandError(f"The database is not up to date. Run: {command_line('migrate')}")
    call_command("migrate", verbosity=0, interactive=False)


def model_failure(error: ModelError) -> CommandError:
    usual = "Check LLM_PROVIDER, LLM_BASE_URL and LLM_MODEL, and that the server is up."
    if options().provider == "embedded":
        usual = "See docs/models.md for using another model (LLM_MODEL) or a model server (LLM_PROVIDER)."
    return CommandError(f"{str(error).rstrip('.')}. {FIXES.get(type(error), usual)}")


def ready_model(output: OutputWrapper) -> None:
    provider = get_provider()
    try:
        provider.prepare()
    except ModelError as error:
        raise model_failure(error) from None
    output.write(f"Model: {provider.model}")
    if provider.demo:
        output.write(DEMO_WARNING)
