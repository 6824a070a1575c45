//! Runs and studies, as people look at them: pages, pictures and tables.
//!
//! Everything here is made from a folder's files, by way of `er-lab`, and holds no times or paths.
//! So equal runs give equal reports.

mod findings;
mod numbers;
mod pages;
mod picture;
mod replay;
mod table;

pub use findings::{standing, tables};
pub use numbers::{count, figure};
pub use pages::{Freshness, publish_run, publish_study};
pub use picture::animation::still;
pub use replay::{Format, is_replaceable, write_replay};
pub use table::Table;
