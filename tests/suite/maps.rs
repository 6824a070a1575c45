use er_lab::Map;
use er_lanes::Seed;
use serde_json::Value;

use crate::{Desk, number};

const GRID: &str = "#######\n#S..#G#\n#.#...#\n#######\n";
const MAZE: &str = "3\n20 20\n90\n80 80\n0 0 100 0\n100 0 100 100\n50 0 50 60\n";
const ROS: &str = "image: floor.pgm\nresolution: 0.1\norigin: [-1, -1, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";

/// A round room of radius 15 with a wall around it and a post in it, amid unknown grey.
fn picture(negate: bool) -> Vec<u8> {
    let pixel = |index: i32| {
        let (x, y) = (index % 50 - 25, index / 50 - 20);
        let grey = match x * x + y * y {
            0 | 226..290 => 0,
            1..226 => 254,
            _ => 205,
        };
        if negate { 255 - grey } else { grey }
    };
    b"P5\n50 40\n255\n".iter().copied().chain((0..2000).map(pixel)).collect()
}

/// What `er check` says of the scenario that `er new` writes for this map.
fn describe(desk: &Desk, map: &str, contents: impl AsRef<[u8]>) -> Value {
    desk.write(map, contents);
    desk.er(&format!("new {map}.toml --map {map}"), &[]).done();
    desk.json(&format!("check {map}.toml"), &[])
}

#[test]
fn a_grid_gives_exact_walls_a_start_and_a_goal() {
    let desk = Desk::new();
    let clean = describe(&desk, "grid.txt", GRID);
    assert_eq!(
        (&clean["world"]["walls"], &clean["warnings"]),
        (&12.into(), &Value::Array(Vec::new()))
    );
    assert!((number(&clean["world"]["free_area_m2"]) - 0.08).abs() < 0.0005);
    let typed =
        format!("\u{feff}\n{}\n", GRID.replace('.', " ").to_lowercase()).replace('\n', " \r\n  ");
    assert_eq!(describe(&desk, "typed.txt", typed)["world"], clean["world"]);

    desk.er("run grid.txt.toml --out out", &["search.generations=1", "test.trials=1"]).done();
    let at_start =
        ["robot.body.wheel_gain=0", "trial.terms={ x = 'x', y = 'y', far = 'goal.distance' }"];
    let terms = &desk.json("test out", &at_start)["test"]["terms"];
    for (name, expected) in [("x", 0.05), ("y", 0.15), ("far", 0.4)] {
        assert!((number(&terms[name]) - expected).abs() < 1e-5, "{terms}");
    }
}

#[test]
fn maze_text_reads_alike_in_its_three_forms() {
    let desk = Desk::new();
    let bare = describe(&desk, "bare.txt", MAZE);
    assert_eq!(
        (&bare["map"], &bare["world"]["walls"]),
        (&"a maze of 3 walls, start (20, 20), goal (80, 80)".into(), &3.into())
    );
    let commented = format!("# Lines\r\n{}", MAZE.replace('\n', " # note\r\n\r\n"));
    let longer = format!("0\n400\n{}", MAZE.replace("80 80\n", "80 80\n7 7\n"));
    for (name, text) in [("commented.txt", commented), ("longer.txt", longer)] {
        let other = describe(&desk, name, text);
        assert_eq!((&other["map"], &other["world"]), (&bare["map"], &bare["world"]));
    }
}

#[test]
fn a_ros_map_keeps_its_free_floor_in_few_walls() {
    let desk = Desk::new();
    desk.write("floor.pgm", picture(false));
    let plain = describe(&desk, "plain.yaml", ROS);
    assert_eq!(plain["map"], "a ROS map of 50 x 40 pixels: 193 occupied, 708 free, 1099 unknown");
    assert!((number(&plain["world"]["free_area_m2"]) / 7.08 - 1.0).abs() < 0.04, "{plain}");
    assert!(number(&plain["world"]["walls"]) < 50.0, "{plain}");

    desk.write("floor.pgm", picture(true));
    for (name, negate) in [("one.yaml", "negate: 1"), ("true.yaml", "negate: true")] {
        assert_eq!(
            describe(&desk, name, ROS.replace("negate: 0", negate))["world"],
            plain["world"]
        );
    }
}

#[test]
fn a_bitmap_takes_its_scale_from_the_scenario() {
    let desk = Desk::new();
    let rows: String = (0..40)
        .map(|row| if row == 30 { "1".repeat(30) + &"0".repeat(10) } else { "0".repeat(40) } + "\n")
        .collect();
    describe(&desk, "room.pbm", format!("P1\n40 40\n{rows}"));
    let world = &desk.json("check room.pbm.toml", &["map.scale=2 cm"])["world"];
    assert!(
        (number(&world["free_area_m2"]) - 1570.0 * 0.0004).abs() < 0.001 && world["walls"] == 8,
        "{world}"
    );
}

#[test]
fn a_run_folder_outlives_its_map_and_paths_start_at_the_scenario() {
    let desk = Desk::new();
    std::fs::create_dir(desk.0.path().join("study")).unwrap();
    desk.write("it's.txt", GRID);
    desk.write("other.txt", GRID.replace("#.#.", "#..."));
    desk.er("new study/find.toml --map it's.txt", &[]).done();
    let run = desk.json(
        "run study/find.toml --out out",
        &["search.generations=2", "test={ trials = 3, set.map.file = '../other.txt' }"],
    );
    ["it's.txt", "other.txt"]
        .into_iter()
        .for_each(|map| std::fs::remove_file(desk.0.path().join(map)).unwrap());
    desk.er("check study/find.toml", &[]).ends(2, &["find.toml:6", "cannot read"]);
    assert_eq!(desk.json("test out", &[])["test"], run["test"]);
    desk.er("run out/scenario.toml --out again", &[]).done();
    assert_eq!(desk.read("again/champion.json"), desk.read("out/champion.json"));
}

#[test]
fn check_warns_of_a_blocked_start_and_a_goal_out_of_reach() {
    let desk = Desk::new();
    let warnings = &describe(&desk, "shut.txt", "S#..G\n")["warnings"];
    assert_eq!(
        (&warnings[0]["kind"], &warnings[1]["zone"]),
        (&"blocked_start".into(), &"goal".into())
    );
}

#[test]
fn a_faulty_map_is_refused_with_its_cause_and_nothing_is_written() {
    let desk = Desk::new();
    for (name, text, cause) in [
        ("a.txt", "#S#\n#x#\n", "line 2 has 'x'"),
        ("b.txt", "S.S\n", "a second `S`"),
        ("c.txt", "###\n", "no free floor"),
        ("d.txt", &MAZE.replace("50 60", "50"), "counts 3 walls and has numbers for 2.75"),
        ("e.txt", &MAZE.replace("90", "90,5"), "line 3 has `90,5`"),
        ("f.yaml", ROS, "floor.pgm"),
        ("g.yaml", "image: floor.pgm\n", "resolution"),
        ("i.yaml", &ROS.replace("0.65", "65"), "from 0 to 1"),
        ("h.pgm", "P5\n90000 90000\n255\n", "at most 10000 pixels"),
    ] {
        desk.write(name, text);
        desk.er(&format!("new new.toml --map {name}"), &[]).ends(2, &[name, cause]);
        assert!(!desk.has("new.toml"));
    }
}

#[test]
fn no_damage_to_a_map_makes_its_reader_panic() {
    let (desk, mut stream) = (Desk::new(), Seed(0).stream());
    desk.write("floor.pgm", picture(false));
    let mut sound = 0;
    for (name, clean) in [
        ("a.txt", GRID.into()),
        ("b.txt", MAZE.into()),
        ("c.yaml", ROS.into()),
        ("d.pgm", picture(false)),
    ] {
        for _ in 0..300 {
            let mut bytes: Vec<u8> = clean.clone();
            for _ in 0..2 {
                let at = stream.bits() as usize % bytes.len().min(100);
                let choices = b"#SG. \n-09e";
                bytes[at] = choices[stream.bits() as usize % choices.len()];
            }
            desk.write(name, bytes);
            sound += usize::from(Map::read(&desk.0.path().join(name)).is_ok());
        }
    }
    assert!((200..1100).contains(&sound), "{sound}");
}

#[test]
fn a_way_round_the_outside_of_a_maze_counts() {
    let open = describe(&Desk::new(), "open.txt", "1\n20 20\n0\n200 20\n100 0 100 100\n");
    assert_eq!(open["warnings"], Value::Array(Vec::new()));
}

#[test]
fn a_goal_is_always_found_room_in_a_map_that_is_mostly_solid() {
    let (desk, row) = (Desk::new(), ".".to_owned() + &"#".repeat(199) + "\n");
    desk.write("l.txt", row.repeat(199) + &".".repeat(200));
    desk.er("new l.toml --map l.txt", &[]).done();
    desk.er("check l.toml", &["test.trials=3000"]).done();
}
