//! The ask/tell contract, for searches that want more than a score.

use serde::{Deserialize, Serialize};

use crate::{Batch, NoFiniteScore};

/// As an [`Optimiser`](crate::Optimiser), but it is also told each genome's traits: descriptors of its behaviour, or
/// its objectives.
pub trait Explorer {
    /// What it searches over.
    type Genome;

    /// The next generation.
    fn ask(&mut self) -> Batch<Self::Genome>;

    /// Learns from the last batch's `scores` and `traits`, in its order. A genome with any that is not finite ranks last.
    ///
    /// # Panics
    /// If there is not one score and one list of traits for each genome.
    fn tell(
        &mut self,
        batch: Batch<Self::Genome>,
        scores: &[f64],
        traits: &[Vec<f64>],
    ) -> Result<(), NoFiniteScore>;

    /// The one with the best score.
    fn leader(&self) -> Self::Genome;

    /// What another search should start from to carry this one on, with the leader first.
    fn members(&self) -> Vec<Self::Genome>;

    /// What it has found: an archive, or a front.
    fn collection(&self) -> Vec<&Specimen<Self::Genome>>;
}

/// A genome, and what is known of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Specimen<G> {
    /// Itself.
    pub genome: G,
    /// Its score.
    pub score: f64,
    /// Its descriptors or its objectives.
    pub traits: Vec<f64>,
}

impl<G> Specimen<G> {
    /// Each genome of a `batch`, unless it has a score or a trait that is not finite. It fails if that leaves none.
    pub(crate) fn all(
        batch: impl ExactSizeIterator<Item = G>,
        scores: &[f64],
        traits: &[Vec<f64>],
    ) -> Result<Vec<Option<Self>>, NoFiniteScore> {
        assert!(
            batch.len() == scores.len() && scores.len() == traits.len(),
            "give a score and traits for each genome of the batch"
        );
        let specimen = |((genome, &score), traits): ((G, &f64), &Vec<f64>)| {
            traits.iter().chain([&score]).all(|it| it.is_finite()).then(|| Self {
                genome,
                score,
                traits: traits.clone(),
            })
        };
        Some(batch.zip(scores).zip(traits).map(specimen).collect::<Vec<_>>())
            .filter(|all| all.iter().any(Option::is_some))
            .ok_or(NoFiniteScore)
    }
}

/// The genomes of some `specimens`, from the best score down.
pub(crate) fn by_score<'a, G: 'a>(
    specimens: impl Iterator<Item = &'a Specimen<G>>,
) -> impl Iterator<Item = &'a G> {
    let mut all: Vec<_> = specimens.collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    all.into_iter().map(|it| &it.genome)
}
