from crawler.config.settings import Config


def test_a_projects_settings_win_and_the_rest_follow_the_environment(tmp_path, monkeypatch):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    (tmp_path / "own_settings.py").write_text("from crawler.settings import *\nLEASE_SECONDS = 7\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("SCRAPY_SETTINGS_MODULE", raising=False)
    monkeypatch.setenv("LEASE_SECONDS", "9")
    for name in ("one", "other"):
        monkeypatch.setenv("CRAWLER_DATA", name)
        assert (Config.load().number("LEASE_SECONDS"), Config.load().data_dir) == (7, tmp_path / name)
