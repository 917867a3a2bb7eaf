"""Parses the page in a parser process and fills in the record. What is no record stops here."""

from crawler.model.records import Record
from crawler.visit.jobs import Job
from crawler.visit.stages import Stages
from crawler.worker.pipeline import PagePipeline


class ExtractPipeline(PagePipeline):
    async def process_page(self, stages: Stages, job: Job, item: Record) -> bool:
        return await stages.extract(job, item)
