from referee.tournament.names import HIGHEST_SCORE
from samples import pictures
from vision.table.token_cluster import FULL_SET


def test_the_packages_that_may_not_import_each_other_agree_on_the_size_of_a_set():
    assert len(pictures.names()) == HIGHEST_SCORE == FULL_SET
