from experiments.kinds import all_kinds
from rankweb import precompile


def test_every_kind_is_run_and_its_charts_are_valid_plotly_figures():
    reports = list(precompile.run_examples())
    assert {report.kind.name for report in reports} == all_kinds().keys()
    for report in reports:
        assert all(report.chart(chart.name).data for chart in report.charts)


def test_it_runs_once(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(precompile, "run_examples", lambda: calls.append("ran") or [])
    precompile.main()
    precompile.main()
    assert calls == ["ran"]
