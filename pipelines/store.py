"""Writes the record and its snapshot, and fills in what has changed since the last run."""

from crawler.records import Record
from crawler.runs.visiting.jobs import Job
from crawler.runtime.pipeline import PagePipeline
from crawler.runtime.stages import Stages


class StorePipeline(PagePipeline):
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        return await stages.store(job, item)
