"""Writes the record and its snapshot, and fills in what has changed since the last run."""

from crawler.model.records import Record
from crawler.visit.jobs import Job
from crawler.visit.stages import Stages
from crawler.worker.pipeline import PagePipeline


class StorePipeline(PagePipeline):
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        return await stages.store(job, item)
