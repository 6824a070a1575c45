//! Every reader, on damaged copies of a good file: it reads it or says why not, and never panics.

use er_lab::{Champion, Map, Recording, Scenario};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::recordings::{SAMPLE, TABLE};
use crate::{Desk, TINY};

const MAZE: &str = "2\n10 10\n0\n90 90\n0 50 60 50\n100 0 100 100\n";
const GRID: &str = "#####\n#S#G#\n#...#\n#####\n";
const PICTURE: &str = "P2\n4 3\n255\n0 0 0 0\n0 254 254 205\n0 0 254 0\n";
const ROS: &str =
    "image: room.pgm\nresolution: 0.5\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
const CHAMPION: &str = include_str!("../fixtures/garbage-collector/champion.json");

/// `good`, with a few stretches replaced by likely and unlikely text.
fn damaged(good: &'static str) -> impl Strategy<Value = String> {
    let insert = r#"(|0|-1|1e39|nan|inf|99999999999|0\.0000001|[,;#"=\[\]{}\n\r\t .:]|\PC)"#;
    prop::collection::vec((0..good.len(), 0..4_usize, insert), 1..4).prop_map(move |edits| {
        let mut text: Vec<char> = good.chars().collect();
        for (at, length, insert) in edits {
            text.splice(at.min(text.len())..(at + length).min(text.len()), insert.chars());
        }
        text.into_iter().collect()
    })
}

fn has_a_cause<T>(result: Result<T, impl ToString>) -> bool {
    result.err().is_none_or(|error| error.to_string().len() > 10)
}

/// Reads the map, and lays a world out in it.
fn map_is_read_or_refused(name: &str, text: &str) -> bool {
    let desk = Desk::new();
    desk.write("room.pgm", PICTURE);
    desk.write(name, text);
    let path = desk.path(name);
    let scenario =
        TINY.replace("arena = {", &format!("[map]\nfile = {:?}\n#", path.to_string_lossy()));
    has_a_cause(Map::read(&path)) && has_a_cause(Scenario::from_text("map", &scenario, &[]))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn scenarios(text in damaged(TINY)) {
        prop_assert!(has_a_cause(Scenario::from_text("tiny", &text, &[])));
    }

    #[test]
    fn champions(text in damaged(CHAMPION)) {
        prop_assert!(has_a_cause(Champion::from_json(&text)));
    }

    #[test]
    fn recordings(table in damaged(TABLE), sample in damaged(SAMPLE)) {
        for recording in [Recording::from_table(&table), Recording::from_sample(&sample)] {
            let readings = recording.iter().flat_map(|it| it.response.readings.concat());
            prop_assert!(readings.into_iter().all(|reading| reading.abs() <= 1.0));
            prop_assert!(has_a_cause(recording));
        }
    }

    #[test]
    fn typed_maps(maze in damaged(MAZE), grid in damaged(GRID)) {
        prop_assert!(map_is_read_or_refused("maze.txt", &maze) && map_is_read_or_refused("grid.txt", &grid));
    }

    #[test]
    fn pictures_and_ros_maps(picture in damaged(PICTURE), ros in damaged(ROS)) {
        prop_assert!(map_is_read_or_refused("other.pgm", &picture) && map_is_read_or_refused("room.yaml", &ros));
    }
}
