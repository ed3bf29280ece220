from click.testing import CliRunner

from argosy.cli.main import main


def test_files_below_the_top_of_a_repository_draw_a_warning(tmp_path):
    (tmp_path / ".git").mkdir()

    def messages(folder):
        return CliRunner().invoke(main, ["init", str(folder), "--repo-url=https://example.com/a.git"]).stderr

    assert f"not below {tmp_path}" in messages(tmp_path / "gitops")
    assert "not below" not in messages(tmp_path)
