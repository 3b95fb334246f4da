"""The least that any worker on our libraries does: read JSON from Kafka, and write it back."""

from os import environ

import orjson
from confluent_kafka import Consumer, Producer

CLIENT = {"bootstrap.servers": environ["TWEETNORM_BROKER"], "enable.metrics.push": False}

if __name__ == "__main__":
    consumer = Consumer(CLIENT | {"group.id": environ["TWEETNORM_GROUP"], "auto.offset.reset": "earliest"})
    consumer.subscribe([environ["TWEETNORM_INPUT_TOPIC"]])
    producer, topic = Producer(CLIENT | {"enable.idempotence": True}), environ["TWEETNORM_OUTPUT_TOPIC"]
    while True:
        for message in consumer.consume(1000, 0.05):
            producer.produce(topic, orjson.dumps(orjson.loads(message.value())), None, message.partition())
        producer.poll(0)
