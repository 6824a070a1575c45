//! Whether a scenario's optimiser fits its genome, and has what it needs to know.

use er_evo::EsSettings;
use er_lanes::setting::{BadSetting, require, require_within};
use er_neuro::Modules;
use er_tasks::Trial;

use super::coevolution::Coevolution;
use super::kind::{Change, Keeps, SearchKind};
use super::section::{Objective, SearchSection, Shaping};
use crate::controllers::Genes;
use crate::scenario::sections::Sections;
use crate::{Design, Form};

impl SearchSection {
    pub(super) fn check_optimiser(
        &self,
        sections: &Sections,
        designs: &[Design],
    ) -> Result<(), BadSetting> {
        self.es.check().map_err(|bad| bad.under("es"))?;
        self.microbial.check().map_err(|bad| bad.under("microbial"))?;
        self.policy_gradient.check().map_err(|bad| bad.under("policy_gradient"))?;
        self.neat.check().map_err(|bad| bad.under("neat"))?;
        self.growth.check().map_err(|bad| bad.under("growth"))?;
        self.novelty.check().map_err(|bad| bad.under("novelty"))?;
        let evolved = self.evolved(designs)?.0;
        if self.kind.change() == Change::Numbers {
            let cause = r#"this optimiser varies only weights and other numbers; use "ga" or "microbial", or name only networks in `search.evolve`"#;
            let are_weights = evolved.iter().all(|it| matches!(it.genes, Genes::Weights(_)));
            require(are_weights && self.shaping != Shaping::SelfTuned, "kind", cause)?;
        }
        require(
            self.kind.change() == Change::Breeding || self.genome.duplication == 0.0,
            "genome.duplication",
            r#"needs `kind = "ga"` or `"microbial"`"#,
        )?;
        let has_modules =
            designs.iter().any(|it| it.form.network().and_then(Modules::of).is_some());
        require(
            has_modules || self.genome.duplication == 0.0,
            "genome.duplication",
            r#"needs a controller of the kind "emergent-modular""#,
        )?;
        if self.explores() {
            self.check_traits(sections)?;
        }
        match self.kind {
            SearchKind::Ga => self.ga.check(self.population).map_err(|bad| bad.under("ga")),
            SearchKind::Es => EsSettings::check_population(self.population),
            SearchKind::Cma => {
                require(self.population >= 4, "population", "CMA-ES needs at least 4")?;
                let genes = evolved
                    .iter()
                    .map(|it| if let Genes::Weights(own) = &it.genes { own.len() } else { 0 });
                self.cma.check(genes.sum(), self.population).map_err(|bad| bad.under("cma"))
            }
            SearchKind::Neat => {
                let has_circuit = evolved.iter().any(|it| {
                    matches!(
                        (&it.genes, &designs[it.team].form),
                        (Genes::Program(_), Form::Circuit(_))
                    )
                });
                require(
                    has_circuit,
                    "kind",
                    r#"NEAT grows a controller of the kind "circuit"; for this one, use "ga" or, if it is a network, "cma""#,
                )
            }
            SearchKind::Microbial
            | SearchKind::PolicyGradient
            | SearchKind::MapElites
            | SearchKind::Nsga
            | SearchKind::Lifetime
            | SearchKind::Embodied => Ok(()),
        }
    }

    fn check_traits(&self, Sections { trial, embedded, .. }: &Sections) -> Result<(), BadSetting> {
        let key = if self.objective == Objective::Novelty { "objective" } else { "kind" };
        let is_plain = self.coevolution == Coevolution::None
            && self.evolve.is_none()
            && self.shaping == Shaping::Stages
            && embedded.is_none();
        require(
            is_plain,
            key,
            "cannot be combined with `coevolution`, `evolve`, `shaping` or `embedded`",
        )?;
        require(
            self.objective == Objective::Fitness || self.kind.can_seek_novelty(),
            key,
            r#"novelty needs another `kind`, such as "ga", "cma" or "neat""#,
        )?;
        let count = trial.behaviour.len();
        let has_descriptors =
            require(count > 0, key, r#"needs descriptors, such as `trial.behaviour = ["x", "y"]`"#);
        match self.kind.keeps() {
            None => has_descriptors,
            Some(Keeps::Grid) => {
                has_descriptors?;
                let cause = format_args!(
                    "needs a [least, greatest] for each of the {count} descriptors in `trial.behaviour`"
                );
                require(self.map_elites.ranges.len() == count, "map_elites.ranges", cause)?;
                self.map_elites.check().map(drop).map_err(|bad| bad.under("map_elites"))
            }
            Some(Keeps::Front) => self.check_objectives(trial),
        }
    }

    fn check_objectives(&self, trial: &Trial) -> Result<(), BadSetting> {
        require(
            self.objectives.len() >= 2,
            "objectives",
            "NSGA-II needs the names of two or more `trial.terms`",
        )?;
        let is_new = |(at, name)| !self.objectives[..at].contains(name);
        require(
            self.objectives.iter().enumerate().all(is_new),
            "objectives",
            "names a term twice",
        )?;
        require_within("ga.crossover_rate", self.ga.crossover_rate, 0.0..=1.0)?;
        let unknown =
            self.objectives.iter().enumerate().find(|(_, name)| !trial.terms.contains_key(*name));
        unknown.map_or(Ok(()), |(index, name)| {
            Err(BadSetting::unknown(
                format!("objectives.{index}"),
                "term",
                name,
                trial.terms.keys(),
            ))
        })
    }
}
