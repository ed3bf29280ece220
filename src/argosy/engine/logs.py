"""Structured logs: one JSON object a line, on stderr."""

import logging
import sys
import traceback
from typing import Any

import structlog

log = structlog.get_logger()


def configure_logs(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )


def log_bug(bug: Exception, **context: Any) -> None:
    """Where it happened, but not the exception's text, which may quote a secret."""
    log.error(
        "internal error", type=type(bug).__name__, stack=traceback.format_tb(bug.__traceback__), **context
    )
