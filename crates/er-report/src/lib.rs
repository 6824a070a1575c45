//! Results, as people read them: a study's tables for a terminal, Markdown and LaTeX.

mod findings;
mod table;

pub use findings::{figure, publish_study, standing, tables};
pub use table::Table;
