"""`tweetnorm` with a defect put in from outside, as the product has no switch for any."""

import sys


def patched(defect):
    """The command to run in place of `tweetnorm`."""
    return [sys.executable, "-P", __file__, defect.__name__]


def offsets_first():
    """Commits offsets before the outputs are acknowledged."""
    from worker.stream import committing, progress

    commit = progress.Progress.commit

    def hasty(self, wait, config):
        if offsets := [self.done[partition].at(self._topic, partition) for partition in self.uncommitted]:
            committing.commit_offsets(self._consumer, offsets, wait=True)
        commit(self, wait, config)

    progress.Progress.commit = hasty


def dies_before_offsets():
    """Is killed with its outputs and rows written, or in the transaction, and nothing committed."""
    import os

    from worker.stream import publishing

    send_rows = publishing.Publisher.send_rows

    def last_act(self, rows):
        send_rows(self, rows)
        if any(row.counts.records for row in rows.values()):
            self.flush()
            os._exit(9)

    publishing.Publisher.send_rows = last_act


def freezes_before_commit():
    """Is frozen once, with outputs sent and its rows and offsets still to write."""
    import os
    import signal

    from worker.stream import progress

    commit, frozen = progress.Progress.commit, []

    def frozen_once(self, wait, config):
        if not frozen and any(self._table[partition].counts.records for partition in self._table.unsaved):
            self._publisher.flush()
            frozen.append(True)
            print('{"event": "freezing"}', flush=True)
            os.kill(os.getpid(), signal.SIGSTOP)
        commit(self, wait, config)

    progress.Progress.commit = frozen_once


def normalizer_bug():
    """Fails on any post that says boom."""
    from normalizer import Normalizer

    changes = Normalizer.changes

    def fragile(self, texts, langs=None):
        if bad := [text for text in texts if "boom" in text]:
            raise IndexError(bad[0])
        return changes(self, texts, langs)

    Normalizer.changes = fragile


def agent_bug():
    """Fails in the agent, outside any one record."""
    from worker.stream.metrics import Metrics

    Metrics.note_batch = lambda *_: 1 / 0


def managed_service():
    """Meets a cluster that refuses our limits on topics, and takes no questions about them."""
    from confluent_kafka import KafkaError, KafkaException
    from confluent_kafka.admin import AdminClient

    create_topics = AdminClient.create_topics

    def with_bad_limits(self, topics, **options):
        for topic in topics:
            topic.config.update({name: "refused" for name in topic.config if name != "cleanup.policy"})
        return create_topics(self, topics, **options)

    def unsupported(*_, **__):
        raise KafkaException(KafkaError(KafkaError._UNSUPPORTED_FEATURE))

    AdminClient.create_topics = with_bad_limits
    AdminClient.describe_configs = AdminClient.describe_topics = unsupported


def slow_normalizer():
    """Takes a second over each post that starts with slow."""
    import time

    from normalizer import Normalizer

    changes = Normalizer.changes

    def slow(self, texts, langs=None):
        time.sleep(sum(text.startswith("slow") for text in texts))
        return changes(self, texts, langs)

    Normalizer.changes = slow


def dies_while_resending():
    """Is killed when three records have gone back."""
    import os

    from worker.stream.feeding import Feeder

    send = Feeder.send

    def last_act(self, *arguments, **envelope):
        send(self, *arguments, **envelope)
        if self.flush() == 3:
            os._exit(9)

    Feeder.send = last_act


if __name__ == "__main__":
    from worker.cli import main

    globals()[sys.argv.pop(1)]()
    main(prog_name="tweetnorm")
