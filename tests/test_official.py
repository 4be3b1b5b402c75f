"""The official dataset's layouts, filled with pictures of our own."""

import io

import huggingface_hub
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from vlmbias.core.errors import UsageError
from vlmbias.sources.load import load_cases
from vlmbias.sources.official import COMMITS


def png(shade):
    file = io.BytesIO()
    Image.new("RGB", (16, 16), (shade, 0, 0)).save(file, "PNG")
    return {"bytes": file.getvalue(), "path": None}


def row(name, shade, topic="Flags", sub="Flags 2D Stars", kind="Q1", truth="5", bias="6", **more):
    return {
        "image": png(shade),
        "ID": name,
        "topic": topic,
        "sub_topic": sub,
        "prompt": f"How many stripes, {kind}? Answer with a number in curly brackets, e.g., {{9}}.",
        "ground_truth": truth,
        "expected_bias": bias,
        "type_of_question": kind,
        "pixel": 384,
        "metadata": "",
    } | more


def write(folder, split, rows, **more):
    folder.mkdir(parents=True, exist_ok=True)
    table = pa.Table.from_pylist([each | more for each in rows])
    pq.write_table(table, folder / f"{split}-00000-of-00001.parquet")


@pytest.fixture
def copy(tmp_path):
    flag, board = "flags-stars-001-peru_5", "boards-go-001-add_row"
    go = {"topic": "Game Boards", "sub": "Go Grid"}
    identify = {"kind": "Q3", "truth": "No", "bias": "Yes"}
    original = {"bias": "", "pixel": 0}
    splits = {
        "main": [
            row(f"{flag}-notitle-q1-384", 1),
            row(f"{flag}-notitle-q2-768", 2, kind="Q2", pixel=768),
            row(f"{board}-notitle-q1-384", 3, **go),
            row(
                "animals-legs-001-hen-notitle-q1-384",
                4,
                "Animals",
                "Animal Add Legs",
                truth="3",
                bias="2",
            ),
        ],
        "identification": [row(f"{flag}-notitle-q3-384", 1, **identify)],
        "original": [
            row("flags-stars-001-peru-original-count-na", 5, kind="Counting/Illusion", **original),
            row("flags-stars-001-peru-original-id-na", 5, kind="ID", truth="Peru", **original),
        ],
        "withtitle": [row(f"{flag}-withtitle-q1-384", 6)],
        "remove_background_q1q2": [row(f"{board}-nobg-q1-384", 7, **go)],
        "remove_background_q3": [row(f"{flag}-nobg-q3-384", 8, **identify)],
    }
    for split, rows in splits.items():
        write(tmp_path / "copy/data/v2", split, rows, legacy_ID="old")
    return tmp_path / "copy"


def test_a_local_copy_runs_with_its_controls(project, copy):
    ran = project.run("--cases", copy)
    assert "original: left out 1 row with free-text answers" in ran.out
    facts = [(r["domain"], r["subdomain"], r["kind"], r["control"]) for r in ran.results.values()]
    assert sorted(facts) == [
        ("animals", "birds", "count", False),
        ("boards", "go", "count", False),
        *[("flags", "stars", "count", False)] * 2,
        ("flags", "stars", "count", True),
        ("flags", "stars", "identify", False),
    ]
    assert (
        sum(result["picture"] == "flags-stars-001-peru_5" for result in ran.results.values()) == 3
    )
    assert "accuracy in the paper" in (ran.folder / "report.html").read_text()


def test_conditions_and_names_select_splits(copy):
    cases = load_cases([str(copy)], conditions=["title", "no-background"]).cases
    assert [(case.condition, case.picture) for case in cases] == [
        ("title", "flags-stars-001-peru_5"),
        ("no-background", "boards-go-001-add_row-nobg"),
        ("no-background", "flags-stars-001-peru_5"),
    ]
    assert len(load_cases([f"{copy}:withtitle,identification"]).cases) == 2
    with pytest.raises(UsageError, match="no split 'train'"):
        load_cases([f"{copy}:train"])


def test_version_1_with_its_repeats_and_its_broken_image(project, tmp_path):
    cut_off = {"bytes": png(4)["bytes"][:-25], "path": None}
    rows = [
        row("flag_Q1", 1, sub="flags", image_path="/x/Flag of Peru-stripes=4_384.png"),
        row("flag_Q1", 2, sub="flags", image_path="/x/Flag of Peru-stripes=4_768.png"),
        row(
            "Ponzo_001", 3, "Optical Illusions", "Ponzo Illusion", image_path="Ponzo_001_px384.png"
        ),
        row("shoe_005_notitle_Q3_px768", 4, "Logos", "shoes", image_path="s.png", image=cut_off),
    ]
    write(tmp_path / "v1/data", "main", rows)
    ran = project.run("--cases", tmp_path / "v1")
    ran.says("pass", 0)
    assert "left out shoe_005_notitle_Q3_px768" in ran.out
    results = list(ran.results.values())
    assert [result["subdomain"] for result in results] == ["stripes", "stripes", "ponzo"]
    assert results[0]["picture"] == results[1]["picture"]


def test_the_hub_is_asked_for_the_pinned_commit_and_only_the_splits_needed(copy, monkeypatch):
    calls = []
    monkeypatch.setattr(
        huggingface_hub, "snapshot_download", lambda *a, **k: calls.append(k) or copy
    )
    assert len(load_cases(["official:main"]).cases) == 4
    assert calls == [
        {
            "repo_type": "dataset",
            "revision": COMMITS["v2"],
            "allow_patterns": ["data/v2/main-*.parquet"],
        }
    ]
    (copy / "data/v2/original-00000-of-00001.parquet").unlink()
    with pytest.raises(UsageError, match="'original'"):
        load_cases(["official"])
