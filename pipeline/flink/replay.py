"""Checks that a job with no state can replay its days in full."""

import asyncio

from datasource.connections.kafka_access import REQUEST_TIMEOUT_SECONDS, partitions_of
from datasource.problem import Problem
from indicators.model.calendar import ONE_DAY
from pipeline.flink.plan import Plan


async def check_replay(plan: Plan) -> None:
    topic, calendar = plan.shape.orders_topic, plan.business.calendar
    async with plan.kafka.consumer() as consumer, asyncio.timeout(3 * REQUEST_TIMEOUT_SECONDS):
        if topic not in await consumer.topics():
            return
        partitions = await partitions_of(consumer, topic)
        if len(partitions) != plan.shape.partitions:
            raise Problem(
                f"Topic {topic} has {len(partitions)} partitions, and pipeline.partitions is "
                f"{plan.shape.partitions}: a heartbeat must pass through each."
            )
        starts = await consumer.beginning_offsets(partitions)
        # A row may be written a day before its own.
        needed = await consumer.offsets_for_times(
            dict.fromkeys(partitions, calendar.day_start(plan.first_day - ONE_DAY))
        )
        ends = await consumer.end_offsets(partitions)
    for each in partitions:
        if starts[each] > 0 and (needed[each].offset if needed[each] else ends[each]) == starts[each]:
            raise Problem(
                f"Topic {topic} no longer holds every change since {plan.first_day}, "
                "so a job with no state would write partial sums. "
                "Choose a later day with --from; or recreate the topic and reset the "
                "connectors' offsets, for a new snapshot."
            )
