//! Genomes that come from another program's search.

use er_lanes::setting::{BadSetting, require, require_within};

use crate::{Design, Experiment, Genome, Mind};

impl Experiment {
    /// The lowest and highest value of each of its [`genes`](Self::genes).
    pub fn bounds(&self) -> Vec<[f32; 2]> {
        let of_controller = |design: &Design| {
            let mut spans: Vec<_> =
                design.form.spans().iter().map(|it| [it.low, it.high]).collect();
            spans.resize(design.form.weights(), [f32::NEG_INFINITY, f32::INFINITY]);
            spans
        };
        let bodies = self.designs.iter().flat_map(|design| &design.body).map(|gene| gene.scale);
        self.designs.iter().flat_map(of_controller).chain(bodies).collect()
    }

    /// The genomes with these `rows` of numbers, if its controllers need nothing else.
    pub fn genomes_of(
        &self,
        rows: impl Iterator<Item = Vec<f32>>,
    ) -> Result<Vec<Genome>, BadSetting> {
        for Design { form, repertoire, .. } in &self.designs {
            require(
                repertoire.is_none(),
                "genomes",
                "a routine is not a list of numbers; give champions",
            )?;
            let cause = format_args!(
                "this {} is not just a list of numbers; give texts or champions",
                form.noun()
            );
            require(!form.is_program(), "genomes", cause)?;
        }
        let bounds = self.bounds();
        let genome = |(index, row): (usize, Vec<f32>)| {
            require(
                row.len() == bounds.len(),
                "genomes",
                format_args!("expected rows of {} numbers, not {}", bounds.len(), row.len()),
            )?;
            let is_sound = |(gene, [low, high]): (&f32, &[f32; 2])| {
                gene.is_finite() && low <= gene && gene <= high
            };
            if let Some(at) = row.iter().zip(&bounds).position(|pair| !is_sound(pair)) {
                let key = format!("genomes[{index}, {at}]");
                require(row[at].is_finite(), &key, "expected a finite number")?;
                require_within(key, row[at], bounds[at][0]..=bounds[at][1])?;
            }
            Ok(row.into())
        };
        rows.enumerate().map(genome).collect()
    }

    /// The genome with this `text`, if it has one controller and that is a program.
    pub fn genome_from(&self, text: &str) -> Result<Genome, BadSetting> {
        require(self.designs.len() == 1, "genomes", "a text needs a scenario with one team")?;
        let mind = Mind { text: text.lines().map(String::from).collect(), ..Mind::default() };
        Genome::of([(&self.designs[0], &mind)])
    }
}
