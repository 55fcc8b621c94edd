"""Files of each layout, as tools write them: those that say enough, and those that do not."""

import pytest

from inference.errors import InputError
from tests.inference.formats.helpers import orders, question, read, workbook
from tests.inference.formats.test_tables import CLEAN, FRUIT

QUALTRICS = (
    "Progress,Q1_1,Q1_7,Q1_3,Q1_3_TEXT,Q1_DO_1,Q1_DO_7,Q1_DO_3\n"
    'Progress,"Sort\nthese - A - new","Sort\nthese - B","Sort\nthese - C",Text,Order,Order,Order\n'
    + ",".join(['"{""ImportId"":""x""}"'] * 8)
    + "\n100,2,1,-99,,1,2,3\n50,3,1,2,4,3,1,2\n"
)
FILES = {
    "ranks sorted by number": (
        ",".join(f"Choice {k}" for k in (1, 10, 2, 3, 4, 5, 6, 7, 8, 9))
        + "\nA,J,B,C,D,E,F,G,H,I\n",
        ["A>B>C>D>E>F>G>H>I>J"],
    ),
    "ordinal words": ("Name,First choice,Second choice\nAl,A,B\nBo,B,\n", ["A>B", "B"]),
    "ordinals": ("1st,2nd,3rd\nA,B,C\nC,A\nB\n", ["A>B>C", "C>A", "B"]),
    "bare numbers": ("voter,1,2,3\nx,A,B,C\ny,C,A,B\n", ["A>B>C", "C>A>B"]),
    "only bare numbers": ("1,2,3\nA,B,C\nC,A,B\n", ["A>B>C", "C>A>B"]),
    "cast vote record": (
        "Record,Precinct,For Mayor Choice 1 (45),For Mayor Choice 2 (46)\n1,7,A,B\n2,7,B,A\n",
        ["A>B", "B>A"],
    ),
    "first and second names": (
        "First name,Second name,Pref 1,Pref 2\nAl,Ek,A,B\nBo,Li,B,A\n",
        ["A>B", "B>A"],
    ),
    "no header": ("A,B,C\nB,C\nC,A,B\n", ["A>B>C", "B>C", "C>A>B"]),
    "no header, short first": ("A\nB,C\nC,A,B\n", ["A", "B>C", "C>A>B"]),
    "no header, ids": ("v1,A,B\nv2,B,A\nv3,A,B\n", ["A>B", "B>A", "A>B"]),
    "counts": ('votes,rank1,rank2\n2,A,B\n0,A,\n"1",B,A\n', ["A>B", "A>B", "B>A"]),
    "NA pads": ("rank1,rank2,rank3\nA,NA,NA\nB,A,NA\nC,B,A\n", ["A", "B>A", "C>B>A"]),
    "zero pads": ("rank1,rank2,rank3\n2,0,0\n3,1,0\n1,2,3\n", ["2", "3>1", "1>2>3"]),
    "zero is an item": ("rank1,rank2,rank3\n0,2,1\n2,0,1\n1,2,0\n", ["0>2>1", "2>0>1", "1>2>0"]),
    "item numbers as floats": ("rank1,rank2\n1,2.0\n2,\n2,1.0\n", ["1>2", "2", "2>1"]),
    "tie in a cell": ("rank1,rank2\nA=B,C\nC,A\nB,A\n", ["A=B>C", "C>A", "B>A"]),
    "google forms, ranks in brackets": (
        "Timestamp,Fruit [First],Fruit [Second]\n2024/01/05 9:00,A,B\n2024/01/05 9:01,B,A\n",
        ["A>B", "B>A"],
    ),
    "google forms, items in brackets": (
        "Timestamp,Email Address,Fruit [A],Fruit [B],Fruit [C]\n"
        "1/5/2024 9:00,a@example.org,2nd choice,1st choice,3rd choice\n"
        "1/5/2024 9:01,b@example.org,1st choice,,2nd choice\n",
        ["B>A>C", "A>C"],
    ),
    "google forms, worded ends": (
        "Timestamp,Fruit [A],Fruit [B],Fruit [C]\nx,2,1 (best),3 (worst)\ny,1 (best),3 (worst),2\n",
        ["B>A>C", "A>C>B"],
    ),
    "google forms, beside ratings": (
        "Timestamp,Order [A],Order [B],Order [C],Like [A],Like [B],Like [C]\n"
        "x,2,1,3,5,5,4\ny,1,3,2,4,2,4\n",
        ["B>A>C", "A>C>B"],
    ),
    "qualtrics": (QUALTRICS, ["B>A - new", "B>C>A - new"]),
    "qualtrics workbook": (
        "Finished,Q2_1,Q2_2,Q2_3\nFinished,Sort - A,Sort - B,Sort - C\n1,2,3,1\n1,1,2,3\n",
        ["C>A>B", "A>B>C"],
    ),
    "surveymonkey": (
        "Respondent ID,Collector ID,Sort these,,,Your age\n,,A,B,C,Response\n"
        "11,5,2,3,1,40\n12,5,,,,31\n13,5,1,2,3,\n",
        ["C>A>B", "A>B>C"],
    ),
    "surveymonkey, one question": (
        "Respondent ID,Sort,,\n,A,B,C\n11,2,3,1\n12,1,2,3\n",
        ["C>A>B", "A>B>C"],
    ),
    "tied ranks": ("A,B,C\n1,1,3\n2,1,3\n1.5,3,1.5\n", ["A=B>C", "B>A>C", "A=C>B"]),
    "unranked codes": ("A,B,C\n1,0,0\n2,1,99\nNA,\\N,1\n3,2,1\n", ["A", "B>A", "C", "C>B>A"]),
    "items called N and Age": ("N,S,Age\n1,2,3\n3,1,2\n2,3,1\n", ["N>S>Age", "S>Age>N", "Age>N>S"]),
    "items with colons": (
        "Alien: One,Alien: Two,Up\n1,2,3\n3,1,2\n2,3,1\n",
        ["Alien: One>Alien: Two>Up", "Alien: Two>Up>Alien: One", "Up>Alien: One>Alien: Two"],
    ),
    "numbered options": (
        "Option 1,Option 2\n2,1\n1,2\n",
        ["Option 2>Option 1", "Option 1>Option 2"],
    ),
    "gaps show ranks": ("X1,X2,X3\n,1,2\n2,,1\n,,1\n", ["X2>X3", "X3>X1", "X3"]),
    "judges in columns": ("Wine,Al,Bo\nA,1,3\nB,2,1\nC,3,2\n", ["A>B>C", "B>C>A"]),
    "places down the side": ("Rank,Al,Bo\n1,A,B\n2,B,C\n3,C,A\n", ["A>B>C", "B>C>A"]),
    "0/1 grid": (
        "id,A:1,A:2,B:1,B:2\n1,1,0,0,1\n2,0,1,1,0\n3,1,0,0,0\n4,1,0,1,0\n",
        ["A>B", "B>A", "A"],
    ),
    "typed chains": ("A > B = C\nC > A\nB\n", ["A>B=C", "C>A", "B"]),
    "chains with commas": ("Li, A > Ek, B\nEk, B > Li, A\n", ["Li, A>Ek, B", "Ek, B>Li, A"]),
    "one column of lists": ("Ranking\nB;A;C;\nA;C;B;\n", ["B>A>C", "A>C>B"]),
    "python lists": ("id,order\n1,\"['A', 'B']\"\n2,\"['B', 'A']\"\n", ["A>B", "B>A"]),
    "lists beside ticked boxes": (
        "ID,Own,Sort\n1,A;B;,B;A;C;\n2,A;C;,A;C;B;\n3,A;B;C;,C;A;B;\n",
        ["B>A>C", "A>C>B", "C>A>B"],
    ),
    "long, in any order": (
        "Race,Horse,Place,Odds\n1,B,2,3.5\n2,A,2,9\n1,A,1,2\n2,C,1,4\n2,B,DNF,7\n",
        ["A>B", "C>A"],
    ),
    "long, ids and names": (
        "voter_id,candidate_id,candidate_name,rank\n1,7,A,1\n1,8,B,2\n2,8,B,1\n2,7,A,2\n",
        ["A>B", "B>A"],
    ),
    "long, numbers only": ("user,item,rank\n1,1,2\n1,2,1\n2,1,1\n2,2,2\n", ["2>1", "1>2"]),
    "winner by name": ("home,away,winner\nA,B,B\nB,C,B\nA,C,draw\nC,A,\n", ["B>A", "B>C", "A=C"]),
    "winner by side": (
        "model_a,model_b,winner\nX,Y,model_b\nY,Z,model_a\nX,Z,tie (bothbad)\n",
        ["Y>X", "Y>Z", "X=Z"],
    ),
    "winner by letter": ("HomeTeam,AwayTeam,Result\nX,Y,A\nY,Z,H\nX,Z,D\n", ["Y>X", "Y>Z", "X=Z"]),
    "chess": ("White,Black,Result\nX,Y,0-1\nY,Z,1-0\nX,Z,1/2-1/2\n", ["Y>X", "Y>Z", "X=Z"]),
    "match scores": (
        "home_team,away_team,home_score,away_score\nA,B,0,3\nB,C,1,1\n",
        ["B>A", "B=C"],
    ),
    "totals": ("i,j,total,wins_i,wins_j,ties\nA,B,4,2,1,1\n", ["A>B", "A>B", "B>A", "A=B"]),
    "home and away wins": (
        "home,away,away wins,home wins\nA,B,2,1\nB,C,0,1\n",
        ["A>B", "B>A", "B>A", "B>C"],
    ),
    "did the first win": ("item_a,item_b,a_wins\nX,Y,0\nY,Z,1\n", ["Y>X", "Y>Z"]),
    "a 0/1 column for each outcome": (
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nX,Y,0,1,0\nY,Z,0,0,1\n",
        ["Y>X", "Y=Z"],
    ),
    "items called Team and Position": (
        "Person,Team,Position,Pay\nAl,1,2,3\nAl,2,1,3\nBo,3,2,1\n",
        ["Team>Position>Pay", "Position>Team>Pay", "Pay>Position>Team"],
    ),
    "survey flags and ticks": (
        "Status,Finished,Q1_1,Q1_2,Q2_1,Q2_2\nStatus,Finished,Own - X,Own - Y,Sort - A,Sort - B\n"
        "0,1,1,,2,1\n0,1,,1,1,2\n",
        ["B>A", "A>B"],
    ),
    "reworded ranks": (
        "Your favourite,And your 2nd choice?,3rd (optional),Last choice\n"
        "A,B,C,D\nB,D,A,C\nC,A,D,B\nD,C,B,A\n",
        ["A>B>C>D", "B>D>A>C", "C>A>D>B", "D>C>B>A"],
    ),
    "years as items": ("id,2019,2020\n7,2,1\n8,1,2\n", ["2020>2019", "2019>2020"]),
    "saved by pandas": (",0,1,2\n0,A,B,C\n1,B,A,C\n", ["A>B>C", "B>A>C"]),
    "names before chains": ("Al: A > B\nBo: B > A\n", ["A>B", "B>A"]),
    "numbered lists": ('id,ranking\n1,"1. A, 2. B"\n2,"1. B, 2. A"\n', ["A>B", "B>A"]),
    "labels that hold >": ("id,ranking\n1,>9;<2;mid\n2,mid;>9;<2\n", [">9><2>mid", "mid>>9><2"]),
    "score in one cell": ("Home,Away,Score\nA,B,2-1\nB,C,0-3\n", ["A>B", "C>B"]),
    "winners with their scores": (
        "winner,loser,winner_score,loser_score\nA,B,2,1\nB,C,1,0\n",
        ["A>B", "B>C"],
    ),
    "league tables": ("Year,Land,Rank\n1,A,1\n1,B,2\n2,B,1\n2,A,2\n", ["A>B", "B>A"]),
    "tennis": (
        "winner_id,winner_name,winner_rank,loser_id,loser_name,loser_rank\n1,A,5,2,B,9\n2,B,9,3,C,1\n",
        ["A>B", "B>C"],
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_that_says_enough_needs_no_options(kind):
    text, expected = FILES[kind]
    assert orders(text) == expected


ASKED = {
    "ranks": ("X1,X2,X3\n2,3,1\n3,1,2\n", {"layout": "ranks"}, ["X3>X1>X2", "X2>X3>X1"]),
    "orderings": ("2,3,1\n3,1,2\n", {"layout": "orderings"}, ["2>3>1", "3>1>2"]),
    "spaced numbers": ("2 3 1\n3 1 2\n", {"layout": "orderings"}, ["2>3>1", "3>1>2"]),
    "numbered header": (
        "1,2,3\n2,3,1\n3,1,2\n",
        {"header_line": 1, "layout": "ranks"},
        ["3>1>2", "2>3>1"],
    ),
    "numbered header beside a word": (
        "Survey,2024\n\nWer,1,2\nAl,2,1\nBo,1,2\n",
        {"header_line": 3, "layout": "ranks"},
        ["2>1", "1>2"],
    ),
    "a title and no header": (
        "Results\n1,2\n2,1\n",
        {"header_line": 0, "layout": "orderings"},
        ["1>2", "2>1"],
    ),
    "scores": ("A,B,C\n5,4,5\n0,2,4\n", {"best": "high"}, ["A=C>B", "C>B>A"]),
    "points": ("Points [A],Points [B]\n2,1\n1,2\n", {"best": "high"}, ["A>B", "B>A"]),
    "one is worst": (
        "Rank (1 = least liked) [A],Rank (1 = least liked) [B]\n2,1\n1,2\n",
        {"best": "high"},
        ["A>B", "B>A"],
    ),
    "long scores": (
        "user,film,rating\n1,A,3\n1,B,5\n2,A,4\n2,B,1\n",
        {"best": "high"},
        ["B>A", "A>B"],
    ),
    "preferences that may be scores": (
        "user,item,preference\n1,A,3\n1,B,5\n2,A,4\n2,B,1\n",
        {"best": "high"},
        ["B>A", "A>B"],
    ),
    "worst column first": (
        "Q [1 - least liked],Q [2],Q [3]\nA,B,C\nB,A,C\n",
        {"best": "high"},
        ["C>B>A", "C>A>B"],
    ),
    "last of many": ("1st,2nd,Last\nA,B,C\nD,C,A\n", {"columns": ["1,2"]}, ["A>B", "D>C"]),
    "counts before chains": (
        "2 x A > B\n1 x B > A\n",
        {"count_column": "column 1"},
        ["A>B", "A>B", "B>A"],
    ),
    "some other count": (
        "id,A,B,child count\n7,1,2,9\n8,2,1,6\n",
        {"count_column": "none"},
        ["A>B", "B>A"],
    ),
    "matrix of wins": (
        ",A,B,C\nA,,1,0\nB,2,,0\nC,0,1,\n",
        {"layout": "pairs"},
        ["A>B", "B>A", "B>A", "C>B"],
    ),
    "ranks from zero": (
        "A,B,C\n0,1,2\n2,0,1\n",
        {"best": "low", "placeholders": "real"},
        ["A>B>C", "B>C>A"],
    ),
    "NA only last": (
        "rank1,rank2,rank3\nA,B,NA\nB,C,A\n",
        {"placeholders": "unranked"},
        ["A>B", "B>C>A"],
    ),
    "two contests": (
        "Mayor 1st,Mayor 2nd,Clerk 1st,Clerk 2nd\nA,B,X,Y\nB,A,Y,X\n",
        {"question": "clerk"},
        ["X>Y", "Y>X"],
    ),
    "two questions side by side": (
        "A,B,C,X,Y\n1,2,3,2,1\n3,1,2,1,2\n2,3,1,1,2\n",
        {"question": "X to Y"},
        ["Y>X", "X>Y", "X>Y"],
    ),
    "small numbers beside ranks": (
        "Wave,A,B,C\n1,1,2,3\n1,3,1,2\n2,2,3,1\n2,1,3,2\n",
        {"columns": ["2,3,4"]},
        ["A>B>C", "B>C>A", "C>A>B", "A>C>B"],
    ),
    "unknown count": (
        "Stimmen,rank1,rank2\n2,A,B\n1,B,A\n",
        {"count_column": "Stimmen"},
        ["A>B", "A>B", "B>A"],
    ),
    "unnamed count": ("2,A,B\n1,B,A\n", {"count_column": "column 1"}, ["A>B", "A>B", "B>A"]),
    "two rank columns": (
        "race,driver,rank,position\n1,A,1,2\n1,B,2,1\n2,A,1,1\n2,B,2,2\n",
        {"rank_column": "position"},
        ["B>A", "A>B"],
    ),
    "several rounds": (
        "judge,round,item,rank\n1,1,A,1\n1,1,B,2\n1,2,A,2\n1,2,B,1\n",
        {"judge_column": "judge+round"},
        ["A>B", "B>A"],
    ),
    "pairs with no winner": (
        "home,away\nA,B\nB,C\n",
        {"layout": "pairs", "winner_column": "away"},
        ["B>A", "C>B"],
    ),
    "two sheets": (
        workbook(One=CLEAN["ranks"], Two=CLEAN["pairs"]),
        {"sheet": "One"},
        FRUIT,
    ),
}


@pytest.mark.parametrize("kind", ASKED)
def test_an_ambiguous_file_is_asked_about_and_the_answers_settle_it(kind):
    content, answers, expected = ASKED[kind]
    given = {}
    for option, answer in answers.items():
        asked = question(content, **given)
        assert asked.option == option
        assert str(answer[0] if option == "columns" else answer) in asked.choices
        given[option] = answer
    assert orders(content, **given) == expected


def test_words_for_ranks_need_a_scale():
    text = "When,Fruit [A],Fruit [B]\nx,Love,Meh\ny,Meh,Love\n"
    with pytest.raises(InputError):
        read(text)
    assert orders(text, scale=["Love", "Meh"]) == ["A>B", "B>A"]
