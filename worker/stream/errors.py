from confluent_kafka import KafkaError, KafkaException


class StreamError(Exception):
    """Something that an operator has to put right. The message is one line: the cause, and what to do."""


class Unavailable(Exception):
    """A service that a record needs is away. The record waits for it."""


# When a client turns fatal while serving callbacks, the binding wraps the reason in a SystemError.
CLIENT_ERRORS = (KafkaException, SystemError)


def error_of(exception: BaseException) -> KafkaError:
    reason: BaseException | None = exception
    while not isinstance(reason, KafkaException):
        if reason is None:
            raise exception
        reason = reason.__cause__
    error: KafkaError = reason.args[0]
    return error
