//! A table of text, and its forms. In each, a cell stays text whatever it holds.

/// A table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// The name of each column.
    pub header: Vec<String>,
    /// Each has a cell for each column.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// It leaves out the columns that are empty in every row.
    pub(crate) fn new<const N: usize>(
        title: impl Into<String>,
        caption: impl Into<String>,
        header: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let rows: Vec<_> = rows.collect();
        let kept: Vec<_> =
            (0..N).filter(|&at| rows.iter().any(|row| !row[at].is_empty())).collect();
        Self {
            title: title.into(),
            caption: caption.into(),
            header: kept.iter().map(|&at| header[at].to_owned()).collect(),
            rows: rows
                .iter()
                .map(|row| kept.iter().map(|&at| row[at].replace(char::is_control, " ")).collect())
                .collect(),
        }
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> + Clone {
        [&self.header].into_iter().chain(&self.rows)
    }

    /// For a terminal. If it would be too wide for one, each row becomes a paragraph.
    pub fn to_text(&self) -> String {
        const WIDEST: usize = 118;
        let width = |at: usize| self.lines().map(|row| row[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.header.len()).map(width).collect();
        let body: String = if widths.iter().map(|width| width + 2).sum::<usize>() <= WIDEST {
            let padded = |row: &Vec<String>| -> String {
                row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect()
            };
            self.lines().map(|row| padded(row).trim_end().to_owned() + "\n").collect()
        } else {
            let paragraph = |row: &Vec<String>| {
                let others =
                    self.header.iter().zip(row).skip(1).filter(|(_, cell)| !cell.is_empty());
                format!(
                    "  {}\n{}",
                    row[0],
                    others.map(|(name, cell)| format!("    {name}: {cell}\n")).collect::<String>()
                )
            };
            self.rows.iter().map(paragraph).collect()
        };
        format!("{}\n{body}", self.title)
    }

    /// As a section of GitHub's Markdown.
    pub fn to_markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            format!(
                "| {} |\n",
                row.iter().map(|cell| markdown(cell)).collect::<Vec<_>>().join(" | ")
            )
        };
        let (header, rule) = (line(&self.header), "|---".repeat(self.header.len()));
        let rows: String = self.rows.iter().map(line).collect();
        format!(
            "## {}\n\n{header}{rule}|\n{rows}\n{}\n",
            markdown(&self.title),
            markdown(&self.caption)
        )
    }

    /// As a LaTeX `table`, which needs no package.
    pub fn to_latex(&self) -> String {
        const LONG: usize = 28;
        let column = |at: usize| {
            if self.lines().any(|row| row[at].chars().count() > LONG) {
                r"p{0.25\linewidth}"
            } else {
                "l"
            }
        };
        let columns: String = (0..self.header.len()).map(column).collect();
        let line = |row: &Vec<String>| {
            format!(
                "    {} \\\\\n",
                row.iter().map(|cell| latex(cell)).collect::<Vec<_>>().join(" & ")
            )
        };
        let (header, rows) = (line(&self.header), self.rows.iter().map(line).collect::<String>());
        format!(
            "\\begin{{table}}\n  \\centering\n  \\caption{{{}. {}}}\n  \\begin{{tabular}}{{{columns}}}\n    \\hline\n\
             {header}    \\hline\n{rows}    \\hline\n  \\end{{tabular}}\n\\end{{table}}\n",
            latex(&self.title),
            latex(&self.caption)
        )
    }
}

pub(crate) fn markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '|' | '~' | '$' | '#' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

fn latex(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '<' => r"\textless{}".to_owned(),
        '>' => r"\textgreater{}".to_owned(),
        '|' => r"\textbar{}".to_owned(),
        // At the start of a row, these would belong to the `\\` before them.
        '[' | '*' => format!("{{{c}}}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
