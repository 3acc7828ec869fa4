"""The decision on every table and cache: exported and erased, or why not. Erasure goes in this order."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model

from aifriends.limits.models import DailyCalls
from aifriends.players.models import Player, Session, Token
from aifriends.privacy import holdings
from aifriends.privacy.holdings import ConversationTable, Holding, Ids, PlayerTable
from aifriends.privacy.models import CleanupRun, Erasure, Tombstone
from aifriends.support import models as support
from chatlog.models import ChatLog, Conversation, Turn
from chatmemory import models as memory
from soulmates.models import ImportedCard, Portrait, Soulmate

OF_CONVERSATIONS: list[Holding[Ids]] = [
    ConversationTable(memory.StoredMessage, "memory", order="sequence"),
    # Hashes and vectors, computed from the messages above.
    ConversationTable(memory.MessageWords, order="sequence"),
    ConversationTable(memory.MessageVector, order="sequence"),
    holdings.MemoryBook(memory.Fact, "facts"),
    holdings.MemoryBook(memory.Summary, "summaries"),
    holdings.MemoryRoots(memory.Conversation, "memoryStates", link="id"),
    ConversationTable(support.Report, "reports", link="turn__conversation_id"),
    ConversationTable(ChatLog, "messages"),
    ConversationTable(Turn, "turns", omit=("key",)),
    ConversationTable(ImportedCard, "cards", link="soulmate__conversation_id", order="soulmate_id", page_size=2),
    holdings.Portraits(Portrait, "portraits", link="soulmate__conversation_id", order="soulmate_id", page_size=2),
    ConversationTable(Soulmate, "soulmates"),
    holdings.ImportProgress(),
    ConversationTable(Conversation, "conversations", link="id"),
]

IN_CACHE: list[Holding[Player]] = [holdings.OffRecordChats(), holdings.RateLimits()]

OF_PLAYERS: list[Holding[Player]] = [
    *IN_CACHE,
    PlayerTable(Token, "tokens", omit=("digest",)),
    PlayerTable(Session, "sessions", omit=("session_key", "session_data")),
    PlayerTable(Player.groups.through, "groups"),
    PlayerTable(Player.user_permissions.through, "permissions"),
    PlayerTable(support.ErasureRequest, "erasureRequests", omit=("staff_id",)),
    holdings.AuditTrail(support.AuditEntry, "staffAccess", link="player_id", omit=("staff_id",)),
    PlayerTable(LogEntry, link="user"),
]

# It heads the export, and is erased last, together with the job's own mention of it.
PROFILE = PlayerTable(Player, "player", link="pk", omit=("password",))

KEPT: dict[type[Model], str] = {
    Erasure: "a receipt, which has forgotten its subject by the time it is done",
    Tombstone: "a hashed id, without which a restore would bring the player back",
    CleanupRun: "counts",
    DailyCalls: "totals",
    support.DailyStats: "totals",
    support.RollupCursor: "a position in the log",
    support.JobSuccess: "times",
    Group: "staff roles",
    Group.permissions.through: "staff roles",
    Permission: "describes the code",
    ContentType: "describes the code",
}
