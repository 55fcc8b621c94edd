from experiments.display import Column, Table, short_labels


def test_long_labels_keep_what_tells_them_apart():
    labels = [f"Please rank these films: Episode {part}" for part in ("IV A New Hope", "V")]
    assert short_labels(labels) == ["…IV A New Hope", "…V"]
    assert short_labels(["Item 1", "Item 2"]) == ["Item 1", "Item 2"]
    assert short_labels(["a" * 40 + "z"]) == ["a" * 16 + "…" + "a" * 14 + "z"]


def test_a_table_s_head_drops_blank_columns_but_not_zeros():
    table = Table("t", "T", [Column("n"), Column("mark")], [[0, ""], [0, None], [1, "x"]])
    assert table.head(2).rows == [[0], [0]]
    assert table.head(3) == table
