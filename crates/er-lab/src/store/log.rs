//! `progress.csv`, which only grows, and is cut back to its checkpoint when a run resumes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::files::unwritable;
use crate::{Error, Plan, Progress};

/// Someone who watches the file sees a row within about this long.
const FLUSH_EVERY: Duration = Duration::from_millis(200);

/// How the column of a term begins.
const TERM: &str = "term.";

/// The start of a log: its length, and its CRC-32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mark {
    bytes: u64,
    checksum: u32,
}

impl Mark {
    fn pass(&mut self, text: &[u8]) {
        let mut checksum = crc32fast::Hasher::new_with_initial(self.checksum);
        checksum.update(text);
        (self.bytes, self.checksum) = (self.bytes + text.len() as u64, checksum.finalize());
    }

    /// Whether the file at `path` starts with what this marks.
    pub fn fits(self, path: &Path) -> bool {
        let read = || -> io::Result<Self> {
            let (mut file, mut found) =
                (BufReader::new(File::open(path)?.take(self.bytes)), Self::default());
            while let text @ [_, ..] = file.fill_buf()? {
                let length = text.len();
                found.pass(text);
                file.consume(length);
            }
            Ok(found)
        };
        read().is_ok_and(|found| found == self)
    }
}

pub(crate) struct Log {
    path: PathBuf,
    file: BufWriter<File>,
    mark: Mark,
    flushed: Instant,
}

impl Log {
    /// Carries on from `mark`, or else starts afresh.
    pub fn open(path: PathBuf, plan: &Plan, mark: Option<Mark>) -> Result<Self, Error> {
        let open = || {
            let mut file = File::options().create(true).truncate(false).write(true).open(&path)?;
            file.set_len(mark.unwrap_or_default().bytes)?;
            file.seek(io::SeekFrom::End(0)).map(|_| BufWriter::new(file))
        };
        let file = open().map_err(unwritable(&path))?;
        let mut log = Self { path, file, mark: mark.unwrap_or_default(), flushed: Instant::now() };
        if mark.is_none() {
            log.add(&header(plan))?;
        }
        Ok(log)
    }

    pub fn add(&mut self, line: &str) -> Result<(), Error> {
        self.mark.pass(line.as_bytes());
        self.file.write_all(line.as_bytes()).map_err(unwritable(&self.path))?;
        if self.flushed.elapsed() >= FLUSH_EVERY {
            self.flushed = Instant::now();
            self.file.flush().map_err(unwritable(&self.path))?;
        }
        Ok(())
    }

    /// Puts it safely on the disk.
    pub fn sync(&mut self) -> Result<Mark, Error> {
        let synced = self.file.flush().and_then(|()| self.file.get_ref().sync_data());
        synced.map(|()| self.mark).map_err(unwritable(&self.path))
    }
}

pub(crate) fn header(plan: &Plan) -> String {
    let fixed = [
        "generation",
        "stage",
        "steps",
        "best",
        "mean",
        "validation",
        "validation_success",
        "non_finite",
    ];
    let terms = plan.terms().into_iter().map(|name| format!("{TERM}{name}"));
    line(
        &fixed
            .map(str::to_owned)
            .into_iter()
            .chain(terms)
            .chain(plan.figures())
            .collect::<Vec<_>>(),
    )
}

pub(crate) fn row(progress: &Progress) -> String {
    line(progress)
}

pub(super) fn count_terms(header: &str) -> usize {
    header.split(',').filter(|column| column.starts_with(TERM)).count()
}

/// The generation in a `line`, which holds only numbers, and has this many `terms`.
pub(super) fn parse(line: &str, terms: usize) -> Option<Progress> {
    let cells: Vec<_> = line.trim_end().split(',').collect();
    let [generation, stage, steps, best, mean, validation, success, non_finite, ref rest @ ..] =
        cells[..]
    else {
        return None;
    };
    let (terms, figures) = rest.split_at_checked(terms)?;
    let numbers = |cells: &[&str]| cells.iter().map(|cell| cell.parse().ok()).collect();
    Some(Progress {
        generation: generation.parse().ok()?,
        stage: stage.parse().ok()?,
        steps: steps.parse().ok()?,
        best: best.parse().ok()?,
        mean: mean.parse().ok()?,
        validation: validation.parse().ok(),
        validation_success: success.parse().ok(),
        non_finite: non_finite.parse().ok()?,
        terms: numbers(terms),
        figures: numbers(figures),
        done: 0.0,
    })
}

fn line(cells: &impl Serialize) -> String {
    let mut table =
        csv::WriterBuilder::new().has_headers(false).buffer_capacity(256).from_writer(Vec::new());
    table.serialize(cells).expect("a row is plain data");
    String::from_utf8_lossy(&table.into_inner().expect("memory cannot fill up")).into_owned()
}
