//! One genome driving several teams, each through a network of its own.

use std::ops::Range;

use er_lanes::setting::BadSetting;
use er_lanes::{Controller, Lanes};
use er_neuro::{Architecture, Networks};
use er_physics::Robot;

struct Team {
    networks: Networks,
    genes: Range<usize>,
    inputs: Range<usize>,
}

struct Teams {
    teams: Vec<Team>,
    outputs: Vec<Lanes>,
}

/// The controller of `robots` whose networks have these `architectures`.
pub(crate) fn controller(
    robots: &[Robot],
    architectures: &[Architecture],
) -> Result<Box<dyn Controller<Genome = [f32]>>, BadSetting> {
    let (mut teams, mut genes, mut inputs) = (Vec::new(), 0..0, 0..0);
    for (robot, architecture) in robots.iter().zip(architectures) {
        genes = genes.end..genes.end + architecture.weight_count();
        inputs = inputs.end..inputs.end + architecture.inputs() * robot.count;
        let networks = Networks::for_team(architecture.clone(), robot.count)?;
        teams.push(Team { networks, genes: genes.clone(), inputs: inputs.clone() });
    }
    Ok(match <[Team; 1]>::try_from(teams) {
        Ok([only]) => Box::new(only.networks),
        Err(teams) => Box::new(Teams { teams, outputs: Vec::new() }),
    })
}

impl Controller for Teams {
    type Genome = [f32];

    fn load(&mut self, lane: usize, genome: &[f32]) {
        for team in &mut self.teams {
            team.networks.load(lane, &genome[team.genes.clone()]);
        }
    }

    fn reset(&mut self, lane: usize) {
        self.teams.iter_mut().for_each(|team| team.networks.reset(lane));
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        self.outputs.clear();
        for team in &mut self.teams {
            self.outputs.extend_from_slice(team.networks.act(&inputs[team.inputs.clone()]));
        }
        &self.outputs
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        self.teams.iter().for_each(|team| team.networks.inspect(lane, values));
    }
}
