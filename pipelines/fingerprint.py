"""Looks the record's content hash up, and marks a copy with `duplicate_of`."""

from crawler.model.records import Record
from crawler.visit.jobs import Job
from crawler.visit.stages import Stages
from crawler.worker.pipeline import PagePipeline


class FingerprintPipeline(PagePipeline):
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        return await stages.fingerprint(job, item)
