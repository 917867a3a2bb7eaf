"""A stored crawl as one small file: the embedded data folder as it is, or MongoDB's documents and indexes."""

import gzip
import json
import tarfile
from pathlib import Path

from bson import json_util
from pymongo import IndexModel, MongoClient

FOLDER = Path(__file__).parent
_EXACT = json_util.CANONICAL_JSON_OPTIONS


def _anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def save(project, folder, expected):
    folder.mkdir(exist_ok=True)
    if uri := project.settings.get("MONGO_URI"):
        with MongoClient(uri) as client:
            database = client.get_default_database()
            collections = {
                name: {"indexes": list(database[name].list_indexes()), "rows": list(database[name].find())}
                for name in database.list_collection_names()
            }
        text = json_util.dumps(collections, json_options=_EXACT)
        (folder / "mongodb.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    else:
        with tarfile.open(folder / "embedded.tar.gz", "w:gz") as archive:
            archive.add(project.settings["CRAWLER_DATA"], "crawl-data", filter=_anonymous)
    _expected_file(project, folder).write_text(
        json.dumps(expected, ensure_ascii=False, indent=1) + "\n", "utf-8"
    )


def restore(project, folder):
    """Returns what the release that wrote the crawl read from it."""
    if uri := project.settings.get("MONGO_URI"):
        collections = json_util.loads(
            gzip.decompress((folder / "mongodb.json.gz").read_bytes()), json_options=_EXACT
        )
        with MongoClient(uri) as client:
            for name, saved in collections.items():
                collection = client.get_default_database()[name]
                collection.create_indexes(
                    [IndexModel(list(index.pop("key").items()), **index) for index in saved["indexes"]]
                )
                if saved["rows"]:
                    collection.insert_many(saved["rows"])
    else:
        with tarfile.open(folder / "embedded.tar.gz") as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(project.folder)
    return json.loads(_expected_file(project, folder).read_text("utf-8"))


def _expected_file(project, folder):
    return folder / ("mongodb-records.json" if "MONGO_URI" in project.settings else "embedded-records.json")
