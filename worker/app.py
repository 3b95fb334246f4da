"""The Faust app, for `faust -A worker.app worker` and for agents of your own.

Its settings are the TWEETNORM_* variables. Importing it connects to nothing.
"""

from worker.cli.worker import setup_from_environment
from worker.stream.app import App
from worker.stream.errors import StreamError
from worker.stream.faust_transport import transport_settings

__all__ = ["app", "counters", "normalized", "rule_counts"]

try:
    _setup = setup_from_environment()
    _transport = transport_settings(_setup.connection)
except StreamError as error:
    raise SystemExit(f"Error: {error}") from None

app = App(_setup.connection, _setup.names, _setup.ground, web_bind=_setup.web.web_host, **_transport)
# Each value is an output record, as a dict, or None for a tombstone.
normalized = app.topic(_setup.names.output_topic, allow_empty=True)
counters = app.counters
rule_counts = counters.rule_counts
