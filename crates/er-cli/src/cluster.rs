//! One run over MPI, and a study on Slurm.

use std::path::Path;
use std::sync::Arc;

use er_lab::Crew;
use er_lanes::setting::require;

use crate::commands::Output;
use crate::failure::Failure;
use crate::wording::shell_word;

/// Slurm's default `MaxArraySize` allows no more.
pub const USUAL_TASKS: usize = 1000;

/// How many processes a launcher has started with this one: Open MPI's, MPICH's or Slurm's.
fn launched() -> usize {
    let sizes = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]
        .map(|name| std::env::var(name).ok()?.parse().ok());
    sizes.into_iter().flatten().next().unwrap_or(1)
}

/// Has the first process `lead`, and any others help it. Those have no output. Processes with different commands each work alone.
pub fn together(
    lead: impl FnOnce(Option<Arc<dyn Crew>>) -> Result<Output, Failure>,
) -> Result<Output, Failure> {
    if launched() > 1 {
        #[cfg(feature = "mpi")]
        return over_mpi::together(lead);
        #[cfg(not(feature = "mpi"))]
        tracing::warn!("this er was built without `--features mpi`, so each process works alone");
    }
    lead(None)
}

#[cfg(feature = "mpi")]
mod over_mpi {
    use mpi::datatype::PartitionMut;
    use mpi::topology::SimpleCommunicator;
    use mpi::traits::{Communicator, CommunicatorCollectives};

    use super::{Arc, Crew, Failure, Output};

    #[derive(Debug)]
    struct World;

    impl Crew for World {
        fn place(&self) -> (usize, usize) {
            let world = SimpleCommunicator::world();
            (world.rank() as usize, world.size() as usize)
        }

        fn exchange(&self, message: &[u8]) -> Vec<Vec<u8>> {
            let count =
                |bytes: usize| i32::try_from(bytes).expect("MPI counts up to 2 GB at a time");
            let (world, mut counts) = (SimpleCommunicator::world(), vec![0; self.place().1]);
            world.all_gather_into(&count(message.len()), &mut counts[..]);
            let mut all = vec![0_u8; count(counts.iter().map(|&it| it as usize).sum()) as usize];
            let starts: Vec<_> = counts
                .iter()
                .scan(0, |next, own| Some(std::mem::replace(next, *next + own)))
                .collect();
            world.all_gather_varcount_into(
                message,
                &mut PartitionMut::new(&mut all[..], &counts[..], &starts[..]),
            );
            starts
                .iter()
                .zip(&counts)
                .map(|(&start, &own)| all[start as usize..][..own as usize].to_vec())
                .collect()
        }
    }

    pub fn together(
        lead: impl FnOnce(Option<Arc<dyn Crew>>) -> Result<Output, Failure>,
    ) -> Result<Output, Failure> {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            .ok_or_else(|| Failure::other("MPI would not start"))?;
        let crew: Arc<dyn Crew> = Arc::new(World);
        let command =
            format!("{:?}", (std::env::current_dir(), Vec::from_iter(std::env::args_os().skip(1))));
        if crew.exchange(command.as_bytes()).iter().any(|other| other != command.as_bytes()) {
            return lead(None);
        }
        if crew.place().0 == 0 {
            let result = lead(Some(crew.clone()));
            er_lab::dismiss(&crew);
            return result;
        }
        if let Err(error) = er_lab::follow(&crew) {
            // The others are waiting for this one, so it cannot just leave.
            _ = Failure::from(error).report(false);
            universe.world().abort(1);
        }
        Ok(Output::default())
    }
}

/// A script that does a `study` in its `folder`, as an array of this many `tasks`. Only numbers are in its directives.
pub fn job_script(
    study: &Path,
    folder: &Path,
    seeds: Option<u32>,
    tasks: usize,
) -> Result<String, Failure> {
    let [er, here] =
        [std::env::current_exe(), std::env::current_dir()].map(|path| path.map_err(Failure::other));
    let word = |path: &Path| -> Result<String, Failure> {
        require(
            path.to_str().is_some(),
            "--slurm",
            "a script cannot name a path that is not UTF-8",
        )?;
        Ok(shell_word(&path.to_string_lossy()))
    };
    let (er, here, study, folder) = (word(&er?)?, word(&here?)?, word(study)?, word(folder)?);
    let seeds = seeds.map_or(String::new(), |seeds| format!(" --seeds {seeds}"));
    Ok(format!(
        r#"#!/bin/sh
#SBATCH --job-name=er-study
#SBATCH --array=1-{tasks}
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --open-mode=append
# A task that is run again keeps its finished runs, and resumes the others.
cd {here} || exit
exec {er} study --out={folder}{seeds} --shard "$SLURM_ARRAY_TASK_ID/{tasks}" --threads "${{SLURM_CPUS_PER_TASK:-1}}" -- {study}
"#
    ))
}
