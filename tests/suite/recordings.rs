use er_lab::Recording;

use crate::Desk;

pub const TABLE: &str = "4cm,0,0,0\n2cm,0,1000.5,1000.5\n1cm,1900,2001,2100\n";
pub const SAMPLE: &str = "2 2 2 5 10\nTURN 0\n1.0 0.0\n0.5 0.8\nTURN 1\n0.2 0.1\n0.0 0.3\nEND\n";

#[test]
fn a_table_gives_its_medians_however_it_was_saved() {
    let clean = Recording::from_table(TABLE).unwrap().response;
    assert_eq!(
        (&clean.distances[..], &clean.readings[0][..]),
        (&[0.01, 0.02, 0.04][..], &[1.0, 0.5, 0.0][..])
    );
    for saved in [
        TABLE.replace(',', ";").replace('.', ",").replace('\n', ";;\r\n\r\n"),
        TABLE.replace(',', "\t").replace("cm", " CM"),
        TABLE.replace("1000.5", "\"1000,5\""),
        format!("Mesures à 20 °C; salle 3\n\ndistance,1,2,3\n{TABLE}"),
        TABLE.replace('\n', "\r"),
        format!(",{}", TABLE.replace('\n', "\n,")),
        format!("Distance in centimetres,a,b,c\n{}", TABLE.replace("cm", "")),
        format!(",0,1,2\n{TABLE}"),
        format!("Distance (mm),a,b,c\n{}", TABLE.replace("cm", "0")),
        TABLE.replace("4cm", "0.04").replace("2cm", "0.02").replace("1cm", "0.01"),
        "1cm,1900\n2cm,1000.5\n1cm,2001\n4cm,0\n1cm,2100".to_owned(),
    ] {
        assert_eq!(Recording::from_table(&saved).unwrap().response, clean, "{saved}");
    }
}

#[test]
fn a_doubtful_table_is_refused_with_the_cause() {
    for (text, cause) in [
        (&*TABLE.replace("cm", ""), "could be metres, centimetres or millimetres"),
        (&TABLE.replace("2cm", "2"), "line 2 has `2`: give every distance a unit"),
        (&TABLE.replace("2001", "n/a"), "line 3 has `n/a`"),
        (&TABLE.replace("2cm", "\n2 furlongs"), "line 3: unknown unit"),
        ("1cm;2.664\n2cm;950", "could be a decimal or a number of thousands"),
        ("distance (cm),mean,std\n0,40,1\n1,20,2", "heads a column `std`"),
        (",distance,value\n0,0.1,40\n1,0.2,20", "heads a column `distance`"),
        ("distance (ft),value\n0,40\n1,20", "has the unit `ft`"),
        ("0cm,5cm,10cm\n40,20,1\n41,21,2", "each distance must start a row"),
        ("0 cm,\n1 cm,20\n2 cm,10", "line 1 has a distance but no reading"),
        ("d (cm),a\nO,4000\n1,20\n2,10", "line 2 has readings, but `O` is not a distance"),
        ("1cm,5", "from 2 to 1000 distances"),
        ("1cm,0\n2cm,0", "zero at every distance"),
        ("", "no row has a distance"),
    ] {
        let message = Recording::from_table(text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_sample_gives_each_sensors_peaks() {
    let recording = Recording::from_sample(SAMPLE).unwrap();
    assert_eq!(recording.response.distances, [0.005, 0.015]);
    assert_eq!(recording.response.readings, [[1.0, 0.2], [0.8, 0.3]]);
    for (text, cause) in [
        (SAMPLE.replace("END\n", ""), "it ends where `END` should be"),
        (SAMPLE.replace("0.5 0.8", "0.5"), "line 4 has 1 readings"),
        (SAMPLE.replace("2 2 2", "2 1 2"), "line 4 should be `TURN 1`"),
        (SAMPLE.replace("2 2 2", "2 9e9 9e9"), "line 5 has `TURN`"),
    ] {
        let message = Recording::from_sample(&text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_run_uses_its_recording_and_outlives_the_file() {
    let desk = Desk::new();
    desk.write("ir.csv", "0 cm,100\n9 cm,50\n10 cm,25\n");
    let changes =
        ["robot.recording.ir=ir.csv", "robot.ir.noise=0", "trial.terms.floor_of='lowest(ir.0)'"];
    let run = desk.json("run tiny.toml --out out", &changes);
    assert!((0.25..0.9).contains(&crate::number(&run["test"]["terms"]["floor_of"])));
    desk.write("ir.csv", "");
    assert_eq!(desk.json("run out/scenario.toml --out again", &[])["test"], run["test"]);
    desk.er("run tiny.toml", &changes).ends(2, &["robot.0.recording.ir", "no row has a distance"]);
}
