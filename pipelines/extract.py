"""Parses the page in a parser process and fills in the record. What is no record stops here."""

from crawler.records import Record
from crawler.runs.visiting.jobs import Job
from crawler.runtime.pipeline import PagePipeline
from crawler.runtime.stages import Stages


class ExtractPipeline(PagePipeline):
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        return await stages.extract(job, item)
