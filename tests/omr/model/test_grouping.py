from scorewright.omr.model.grouping import clusters, split_runs


def test_a_cluster_is_measured_from_its_first_item_so_a_chain_does_not_grow_for_ever():
    assert clusters([1.2, 0, 0.6, 5, 1.8], float, 1) == [[0, 0.6], [1.2, 1.8], [5]]


def test_runs_keep_the_order_of_their_items():
    assert split_runs([3, 4, 1, 2, 2], lambda run, item: item > run[-1]) == [[3, 4], [1, 2], [2]]
    assert split_runs([], lambda run, item: True) == []
