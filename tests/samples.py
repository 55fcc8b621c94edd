"""A small run of each kind, on the example dataset. `run` names an earlier one by its kind."""

QUERY = {"reference": ["tea", "coffee", "milk"], "edges": [["milk", "tea"]], "phi": 0.8}

SAMPLES = {
    "poset-probability": QUERY,
    "poset-conditional": QUERY | {"given": [["coffee", "tea"]]},
    "poset-marginals": QUERY,
    "solver-timing": {"m": 9, "edges": [[7, 1], [1, 4]], "phi": 0.5, "time_limit": 60},
    "plackett-luce": {"posterior": True, "sweeps": 100},
    "groups": {"clusters": 3, "seed": 4},
    "mixture": {"sweeps": 100, "hold_out": False},
    "nonparametric": {"sweeps": 100},
    "mallows": {"clusters": 2},
    "compare": {"models": ["plackett-luce", "mallows"]},
    "ask": {"run": "groups", "edges": [["Tea", "Coffee"], ["Tea", "Milk"]]},
    "predict": {"run": "mallows", "choices": ["Tea"]},
    "simulate": {"run": "mixture", "count": 20},
}


def run_samples(site):
    """Run each sample to its end on an installation, and return the runs by kind."""
    kinds = {kind["name"]: kind for kind in site.api.get("/runs/kinds").json()}
    assert kinds.keys() == SAMPLES.keys(), "each kind needs a sample"
    runs = {}
    for name, params in SAMPLES.items():
        inputs = {"dataset": 1} if kinds[name]["takes_dataset"] else {}
        if kinds[name]["takes_fit"]:
            inputs = {"run": runs[params["run"]]["id"]}
        runs[name] = site.ended(site.launch(name, **params | inputs))
        assert runs[name]["status"] == "succeeded", runs[name]["error"]
    return runs
