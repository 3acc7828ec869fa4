from aifriends.support.models.audit import Action, AuditEntry, Reason
from aifriends.support.models.queues import ErasureRequest, Report
from aifriends.support.models.statistics import DailyStats, JobSuccess, RollupCursor

__all__ = ["Action", "AuditEntry", "DailyStats", "ErasureRequest", "JobSuccess", "Reason", "Report", "RollupCursor"]
