//! A calibration table: a row for each distance, then repeated readings.

use er_physics::Response;
use er_physics::amount::Length;

use super::Recording;

/// With no unit given, a distance above this many could as well be centimetres or millimetres.
const SURELY_METRES: f32 = 1.0;

/// What a header may call each unit of distance.
const UNITS: [(&str, &[&str]); 4] = [
    ("m", &["m", "metre", "metres", "meter", "meters"]),
    ("cm", &["cm", "centimetres", "centimeters"]),
    ("mm", &["mm", "millimetres", "millimeters"]),
    ("in", &["in", "inch", "inches"]),
];
/// A column with one of these words in its header holds no readings.
const NOT_READINGS: [&str; 12] = [
    "distance",
    "dist",
    "std",
    "stdev",
    "stddev",
    "sd",
    "deviation",
    "variance",
    "min",
    "max",
    "count",
    "time",
];

/// A row that is not blank.
struct Row {
    line: u64,
    first: String,
    /// Its other cells that are not blank.
    rest: Vec<String>,
}

impl Row {
    fn distance(&self) -> Result<Length, String> {
        Length::parse(&self.first.replace(',', "."))
    }

    fn has_unit(&self) -> bool {
        self.first.ends_with(char::is_alphabetic)
    }

    fn is_data(&self) -> bool {
        self.distance().is_ok() && (self.has_unit() || !self.rest.is_empty())
    }

    /// The unit that it gives the distances, if it is the header of a table that can be read.
    fn as_header(&self) -> Result<Option<&'static str>, String> {
        let Self { line, first, rest } = self;
        if let Some(cell) =
            rest.iter().find(|cell| words(cell).any(|word| NOT_READINGS.contains(&word.as_str())))
        {
            return Err(format!(
                "line {line} heads a column `{cell}`, but there must be only distances, in the first, and readings"
            ));
        }
        let numbers: Vec<_> =
            rest.iter().map(|cell| number(cell)).collect::<Option<_>>().unwrap_or_default();
        if numbers
            .iter()
            .zip(0_u16..)
            .any(|(&number, at)| numbers[0] > 1.0 || number != numbers[0] + f32::from(at))
        {
            return Err(format!("line {line} has readings, but `{first}` is not a distance"));
        }
        let last = words(first).last().unwrap_or_default();
        match UNITS.iter().find(|(_, names)| names.contains(&last.as_str())) {
            None if !rest.is_empty() && first.ends_with([')', ']']) => {
                Err(format!("line {line} has the unit `{last}`, and not one of m, cm, mm and in"))
            }
            unit => Ok(unit.map(|&(unit, _)| unit)),
        }
    }
}

fn words(cell: &str) -> impl Iterator<Item = String> {
    cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

impl Recording {
    /// The median reading at each distance.
    pub fn from_table(text: &str) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // A spreadsheet's first column is often left empty.
        let layouts =
            [1, 0].into_iter().flat_map(|margin| b",\t;".map(|delimiter| (delimiter, margin)));
        let tables = layouts.map(|(delimiter, margin)| (delimiter, rows(&text, delimiter, margin)));
        let has_readings =
            |row: &&Row| row.is_data() && row.rest.iter().any(|cell| number(cell).is_some());
        // The first row may be a header of numbers, which a margin would turn into data.
        let count_data = |(_, rows): &(u8, Vec<Row>)| {
            (
                rows.iter().skip(1).filter(has_readings).count(),
                rows.first().map(|row| row.rest.len()),
            )
        };
        let (delimiter, rows) = tables.max_by_key(count_data).unwrap_or_default();
        let Some(start) = rows.iter().position(Row::is_data) else {
            return Err("no row has a distance, such as `5 cm`, and then readings".to_owned());
        };
        let (heading, rows) = rows.split_at(start);
        refuse_grouped_digits(rows, delimiter)?;

        let unit = heading.last().map(Row::as_header).transpose()?.flatten();
        let mut samples = Vec::new();
        for row in rows {
            let (line, distance) = (row.line, distance(row, unit, rows[0].has_unit())?);
            if row.rest.is_empty() {
                return Err(format!("line {line} has a distance but no reading"));
            }
            for cell in &row.rest {
                let layout = if Length::parse(cell).is_ok() {
                    "; each distance must start a row"
                } else {
                    ""
                };
                let fault =
                    || format!("line {line} has `{cell}` where a reading should be{layout}");
                samples.push((distance, number(cell).ok_or_else(fault)?));
            }
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let median = |at: &[(f32, f32)]| {
            (at[0].0, at[at.len() / 2].1 / 2.0 + at[(at.len() - 1) / 2].1 / 2.0)
        };
        let (distances, medians): (Vec<_>, Vec<_>) =
            samples.chunk_by(|a, b| a.0 == b.0).map(median).unzip();

        let listed = distances
            .iter()
            .zip(&medians)
            .map(|(distance, median)| format!("{median} at {distance} m"));
        let description = format!(
            "{} readings at {} distances, with medians of {}",
            samples.len(),
            distances.len(),
            listed.collect::<Vec<_>>().join(", ")
        );
        Self::new(description, Response { distances, readings: vec![medians] })
    }
}

/// The rows, less up to `margin` empty cells at the start of each.
fn rows(text: &str, delimiter: u8, margin: usize) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .buffer_capacity(256)
        .delimiter(delimiter);
    // Line by line, since the reader's own count goes astray at blank lines.
    let row = |(line, text): (u64, &str)| {
        let cells = reader.from_reader(text.as_bytes()).into_records().next()?.ok()?;
        let mut cells =
            cells.iter().skip(if cells.get(0) == Some("") { margin } else { 0 }).map(str::to_owned);
        let row = Row {
            line,
            first: cells.next()?,
            rest: cells.filter(|cell| !cell.is_empty()).collect(),
        };
        (!(row.first.is_empty() && row.rest.is_empty())).then_some(row)
    };
    (1..).zip(text.lines()).filter_map(row).collect()
}

fn number(cell: &str) -> Option<f32> {
    cell.replace(',', ".").parse().ok().filter(|number: &f32| number.is_finite())
}

fn distance(row: &Row, unit: Option<&str>, first_has_unit: bool) -> Result<f32, String> {
    let Row { line, first, .. } = row;
    let metres = row.distance().map_err(|cause| format!("line {line}: {cause}"))?.low;
    match unit {
        _ if row.has_unit() && first_has_unit => Ok(metres),
        _ if row.has_unit() != first_has_unit => {
            Err(format!("line {line} has `{first}`: give every distance a unit, or none"))
        }
        Some(unit) => Length::parse(&format!("{metres}{unit}")).map(|length| length.low),
        None if metres <= SURELY_METRES => Ok(metres),
        None => Err(format!(
            "line {line} has the distance `{first}`, which could be metres, centimetres or millimetres; \
             write a unit after each, or head the column `distance (cm)`"
        )),
    }
}

/// `2,664` beside `950` may be either larger or smaller.
fn refuse_grouped_digits(rows: &[Row], delimiter: u8) -> Result<(), String> {
    let marks: &[char] = if delimiter == b';' { &[',', '.'] } else { &[','] };
    let cells = || rows.iter().flat_map(|row| row.rest.iter().map(|cell| (row.line, cell)));
    let may_be_grouped = |cell: &str| {
        cell.split_once(marks).is_some_and(|(whole, rest)| {
            (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3
        })
    };
    let mut marked = cells().filter(|(_, cell)| cell.contains(marks));
    let has_plain = cells().any(|(_, cell)| !cell.contains(marks) && number(cell) != Some(0.0));
    match marked.clone().next() {
        Some((line, cell)) if has_plain && marked.all(|(_, cell)| may_be_grouped(cell)) => {
            Err(format!(
                "line {line} has `{cell}`, which could be a decimal or a number of thousands; save it without thousands separators"
            ))
        }
        _ => Ok(()),
    }
}
