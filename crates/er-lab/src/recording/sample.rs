//! Evorobot's `.sample`: every sensor's reading as the robot turns before an obstacle.

use er_physics::Response;

use super::Recording;

const HEADER: &str =
    "five numbers: sensors, angles, distances, and the first distance and the step in mm";

impl Recording {
    /// Each sensor's peak over a turn, at each distance.
    pub fn from_sample(text: &str) -> Result<Self, String> {
        let lines = (1..)
            .zip(text.lines())
            .map(|(line, text)| (line, text.split_whitespace().collect::<Vec<_>>()));
        let mut lines = lines.filter(|(_, words)| !words.is_empty());
        let header = lines.next().and_then(|(line, words)| numbers(line, &words).ok());
        let Some(&[sensors, angles, turns, first, step]) = header.as_deref() else {
            return Err(format!("it must start with {HEADER}"));
        };
        let mut next =
            |wanted: &str| lines.next().ok_or_else(|| format!("it ends where {wanted} should be"));

        let (mut response, mut values) =
            (Response { distances: Vec::new(), readings: Vec::new() }, 0);
        for turn in 0..turns as usize {
            expect(next(&format!("`TURN {turn}`"))?, &["TURN", &turn.to_string()])?;
            response.distances.push((first + turn as f32 * step) / 1000.0);
            for _ in 0..angles as usize {
                let (line, words) = next("a row of readings")?;
                let row = numbers(line, &words)?;
                if row.len() as f32 != sensors {
                    return Err(format!(
                        "line {line} has {} readings, but the header counts {sensors} sensors",
                        row.len()
                    ));
                }
                values += row.len();
                response.readings.resize(row.len(), Vec::new());
                for (peaks, reading) in response.readings.iter_mut().zip(row) {
                    peaks.resize(turn + 1, reading);
                    peaks[turn] = peaks[turn].max(reading);
                }
            }
        }
        expect(next("`END`")?, &["END"])?;
        let description =
            format!("{values} values: {sensors} sensors at {angles} angles and {turns} distances");
        Self::new(description, response)
    }
}

fn numbers(line: usize, words: &[&str]) -> Result<Vec<f32>, String> {
    let number = |word: &&str| {
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| {
            format!("line {line} has `{word}` where a reading should be, with a point for decimals")
        })
    };
    words.iter().map(number).collect()
}

fn expect((line, words): (usize, Vec<&str>), wanted: &[&str]) -> Result<(), String> {
    let wanted = wanted.join(" ");
    if words.join(" ").eq_ignore_ascii_case(&wanted) {
        return Ok(());
    }
    Err(format!(
        "line {line} should be `{wanted}`, by the counts of angles and distances in the header"
    ))
}
