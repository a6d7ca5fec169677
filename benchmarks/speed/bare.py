"""The least that the bare libraries take."""

import subprocess
import sys
import time
from contextlib import closing

from aiokafka import AIOKafkaConsumer, TopicPartition

_WINDOW = (
    "import os; from PySide6.QtWidgets import QApplication, QLabel; qt = QApplication([]); "
    "label = QLabel('0'); label.showFullScreen(); qt.processEvents(); label.repaint(); os._exit(0)"
)


def window_seconds():
    began = time.time()
    subprocess.run([sys.executable, "-c", _WINDOW], check=True)
    return time.time() - began


def history_seconds(site, days):
    """For PyMySQL to fetch those days, with only the columns that comparisons and flags use."""
    began = time.time()
    with closing(site.connect()) as connection, connection.cursor() as cursor:
        for day in days:
            for table, period, key in (
                ("store_hour", "hour", "store_id, "),
                ("channel_minute", "minute", ""),
            ):
                assert cursor.execute(
                    f"SELECT {period}, {key}channel, sales, refunds, orders FROM {table} "
                    f"WHERE {period} >= %s AND {period} < %s + INTERVAL 1 DAY",
                    (day, day),
                )
    return time.time() - began


async def paint_counts(servers, topic, partitions, wanted, ready):
    """Paints the count of messages after each fetch, and says when. It touches the file `ready` first."""
    from PySide6.QtWidgets import QLabel

    label, count, paints = QLabel("0"), 0, []
    label.show()
    async with AIOKafkaConsumer(bootstrap_servers=servers, fetch_max_wait_ms=100) as consumer:
        consumer.assign([TopicPartition(topic, each) for each in range(partitions)])
        await consumer.seek_to_end()
        ready.touch()
        while count < wanted:
            count += sum(map(len, (await consumer.getmany(timeout_ms=1000)).values()))
            label.setText(str(count))
            label.repaint()
            paints.append((time.time(), count))
    return paints
