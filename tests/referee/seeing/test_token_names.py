"""A set that was named once is recognised in later games."""

from dataclasses import replace

from referee.named_sets import MOST_SETS_KEPT, remember, remembered
from referee.seeing.token_names import known_names
from referee.user import data_folder
from tests.vision.table.scenes import id_of, plain, still
from vision.table import learn_table


def test_names_are_found_again_on_a_table_that_is_laid_out_anew(tmp_path):
    plain()[2].token_set.save(tmp_path / "first.mooseset")
    remember(tmp_path / "first.mooseset", {id_of("key"): "ключ", id_of("duck"): "качка"})
    scene = still(seed=2)
    table = learn_table(scene.picture())
    found = known_names(table.token_set)
    assert {scene.names(table)[token]: name for token, name in found.items()} == {
        "key": "ключ",
        "duck": "качка",
    }


def test_a_set_with_only_some_pictures_in_common_gives_no_names(tmp_path):
    whole = plain()[2].token_set
    one, other = (
        replace(whole, pictures={token: whole.pictures[token] for token in ids}, moose=ids[0])
        for ids in (whole.ids[:25], whole.ids[20:])
    )
    one.save(tmp_path / "one.mooseset")
    remember(tmp_path / "one.mooseset", {token: f"name of {token}" for token in one.ids})
    assert (known_names(other), len(known_names(one))) == ({}, 25)


def test_few_sets_are_kept_and_damaged_ones_are_passed_over(tmp_path):
    for number in range(MOST_SETS_KEPT + 2):
        (tmp_path / "set").write_text(f"not a set {number}")
        remember(tmp_path / "set", {"t01": "key"})
    assert len(list((data_folder() / "sets").iterdir())) == 2 * MOST_SETS_KEPT
    (data_folder() / "sets" / "cut.json").write_text('{"format": 1, "na')
    (data_folder() / "sets" / "old.json").write_text('{"format": 1, "names": {"t01": "pear"}}')
    assert {"t01": "pear"} in [names for _, names in remembered()]
    assert known_names(plain()[2].token_set) == {}
