"""Looks the record's content hash up, and marks a copy with `duplicate_of`."""

from crawler.records import Record
from crawler.runs.visiting.jobs import Job
from crawler.runtime.pipeline import PagePipeline
from crawler.runtime.stages import Stages


class FingerprintPipeline(PagePipeline):
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        return await stages.fingerprint(job, item)
