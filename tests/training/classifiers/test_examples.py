import pytest

from longtail.errors import UsageError
from longtail.settings.classifier import LabelSettings
from longtail.training.classifiers.examples import read_training
from longtail.training.tables import read_table


def read(tmp_path, content, **settings):
    (tmp_path / "t.csv").write_text(content)
    return read_training(read_table(tmp_path / "t.csv"), LabelSettings(**settings))


@pytest.mark.parametrize(
    ("content", "kind", "labels", "levels"),
    [
        ("id,text,joy,fear\n0,a,1,0\n1,b,1,1", "multi", ["joy", "fear"], [[1, 0], [1, 1]]),
        ("Text;joy;fear;by\na;2,0;0;x\nb;1e+00;3;y", "intensity", ["joy", "fear"], [[2, 0], [1, 3]]),
        ("text,Label,seen\na,2,1\nb,0,0", "single", ["0", "2"], [[0, 1], [1, 0]]),
        (
            "row_id,text,is_rude\n1,a,Rude\n2,b,Not rude\n3,c,rude. ",
            "single",
            ["Not rude", "Rude"],
            [[0, 1], [1, 0], [0, 1]],
        ),
        ("text,toxic\na,TRUE\nb,FALSE", "single", ["FALSE", "TRUE"], [[0, 1], [1, 0]]),
    ],
)
def test_the_table_tells_its_task(tmp_path, content, kind, labels, levels):
    examples = read(tmp_path, content)
    assert (examples.task.kind, examples.task.labels, examples.levels.tolist()) == (kind, labels, levels)


def test_settings_overrule_the_guess(tmp_path):
    examples = read(tmp_path, "text,label,seen\na,2,1\nb,0,0", task="intensity")
    assert examples.levels.tolist() == [[2], [0]]
    assert read(tmp_path, "text,label,seen\na,x,1\nb,y,0", labels="SEEN").task.columns == ["seen"]


def test_pairs_keep_their_order(tmp_path):
    assert read(tmp_path, "hypothesis,premise,label\nb,a,x\nd,c,y").texts == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,joy,fear\na,1,0\nb,0,1\nc,0,x", "Row 3 .* 'x' as its fear"),
        ("text,joy,fear\na,1,0\nb,0,", "Row 2 .* '' as its fear"),
        ("text,label\na,x\nb,y\nc,", "Row 3 .* '' as its label"),
        ("text,label\na,x\nb,x", "1 classes"),
        ("text,topic,author\na,x,y", "name them with --labels"),
        ("text,joy,fear\n" + "a,1,0\n" * 9 + "b,0,2", "Only row 10 .* above 1"),
        ("text,label\n" + "a,1\nb,0\nc,2\n" * 4 + "Summe,12.0", "last row .* total"),
        ("text,label\n" + "a,-1\nb,-1\nc,1\n" * 4 + ",-4", "last row .* total"),
        ("text,label\n" + "a,x\nb,y\n" * 5 + "Rows,10", "last row .* total"),
        ("text,label\n", "no rows"),
        ("words,label\na,x", "no header row naming text"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)


def test_class_codes_stay_apart(tmp_path):
    assert read(tmp_path, "text,label\na,1.1\nb,1.10\nc,7\nd,007\ne,7.0").task.labels == ["007", "1.1", "1.10", "7"]


def test_usual_column_names(tmp_path):
    task = read(tmp_path, "text,hypothesis,category,annotator\na,b,0,1\nc,d,2,3").task
    assert (task.kind, task.inputs, task.columns) == ("single", ("text", "hypothesis"), ["category"])


def test_a_flag_beside_a_column_of_classes_is_not_guessed(tmp_path):
    with pytest.raises(UsageError, match="--labels"):
        read(tmp_path, "text,sentiment,verified\n" + "a,pos,True\nb,neg,False\n" * 4)


@pytest.mark.parametrize("rare", ["2", "0", "other"])
def test_a_rare_class_in_the_last_row_is_no_total(tmp_path, rare):
    assert rare in read(tmp_path, "text,label\n" + "a,1\nb,-1\n" * 5 + f"c,{rare}").task.labels
