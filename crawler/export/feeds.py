"""Scrapy's CSV feed, made as safe to open in a spreadsheet as `crawler export`'s."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from crawler.export.tables import spreadsheet_cell


class SafeCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(field["serializer"](value) if "serializer" in field else value)
