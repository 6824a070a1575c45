//! Sixteen simulations side by side: all that is the same on both engines.

mod changes;
mod picture;
mod unit;

use std::ops::Range;
use std::sync::Arc;

use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Real, Seed, Simd, Stream, Wide, dispatch};

use self::unit::Unit;
use crate::builder::Builder;
use crate::engine::{Engine, Stroke, Touch};
use crate::landmarks::Landmarks;
use crate::progress::{Route, Tiles};
use crate::scene::Scene;
use crate::sensors::Rings;
use crate::{Disc, ObjectKind, Pose, Robot, Setup, State, Variants};

/// One trial in each lane, driven by the caller: [`reset`](Self::reset) a lane, then
/// [`sense`](Self::sense) and [`step`](Self::step) in turn. No lane affects another.
pub struct Simulations {
    setup: Setup,
    /// Each team's robot, with its genes.
    teams: Vec<Variants<Robot>>,
    engine: Box<dyn Engine>,
    builder: Builder,
    scenes: [Arc<Scene>; LANES],
    /// Randomness for what happens during a trial.
    streams: [Stream; LANES],
    strokes_a_step: u32,
    /// One of each for each robot.
    units: Vec<Unit>,
    strokes: Vec<Stroke>,
    touches: Vec<Touch>,
    rings: Vec<Rings>,
    landmarks: Landmarks,
    route: Option<Route>,
    tiles: Option<Tiles>,
    signals: Vec<Lanes>,
    inputs: Range<usize>,
}

impl Simulations {
    /// Simulations with no trial in any lane.
    pub fn new(setup: Setup) -> Result<Self, BadSetting> {
        setup.check()?;
        let mut rings = Vec::new();
        let units = Unit::all(&setup, &mut rings)?;
        let teams = setup.robots.iter().map(|robot| Variants::new(robot, &robot.genes));
        Ok(Self {
            teams: teams.collect::<Result<_, _>>()?,
            engine: setup.engine.build(&setup),
            builder: Builder::new(&setup),
            scenes: Default::default(),
            streams: Default::default(),
            strokes_a_step: setup.strokes() as u32,
            strokes: vec![Stroke::default(); units.len()],
            touches: vec![Touch::default(); units.len()],
            units,
            rings,
            landmarks: Landmarks::new(&setup),
            route: Route::new(&setup),
            tiles: Tiles::new(&setup),
            signals: vec![Lanes::ZERO; setup.signal_count()],
            inputs: setup.inputs(),
            setup,
        })
    }

    /// What these were built from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Gives the later trials of `lane` the `values` of the robots' [`genes`](Robot::genes), team by team,
    /// in the order of [`Variants::genes`].
    pub fn embody(&mut self, lane: usize, mut values: &[f32]) {
        self.teams.iter_mut().for_each(|team| team.embody(lane, &mut values));
    }

    /// Starts, in `lane`, the trial that `seed` names. It fails if the world cannot be laid out.
    pub fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), BadSetting> {
        let bodies = self.teams.iter().map(|team| &team.of(lane).body);
        self.scenes[lane].clone_from(self.builder.scene(&self.setup, bodies, seed.child(0))?);
        let scene = &*self.scenes[lane];
        self.engine.reset(lane, scene);
        self.landmarks.reset(lane, scene, self.setup.step.high);
        self.streams[lane] = seed.child(3).stream();
        for (unit, start) in self.units.iter_mut().zip(&scene.robots) {
            unit.reset(lane, self.teams[unit.team].of(lane), &start.chassis, &mut self.rings, seed);
        }

        let standing = scene.cylinders.iter().filter(|cylinder| cylinder.start.is_some());
        let graspable = standing.filter(|cylinder| cylinder.kind == ObjectKind::Graspable).count();
        self.signals.iter_mut().for_each(|signal| signal[lane] = 0.0);
        self.signals[State::Remaining as usize][lane] = graspable as f32;
        (0..self.units.len()).for_each(|robot| self.note_pose(lane, robot));
        if let Some(route) = &mut self.route {
            route.reset(lane);
        }
        if let Some(tiles) = &mut self.tiles {
            tiles.reset(lane, &self.scenes[lane], &self.engine.bodies().poses, &mut self.signals);
        }
        Ok(())
    }

    /// Reads the sensors in the `live` lanes, all of which must have been reset. It returns the
    /// first robot's inputs, then the second's, and so on.
    pub fn sense(&mut self, live: LaneSet) -> &[Lanes] {
        dispatch!(simd => self.read_sensors(simd, live));
        &self.signals[self.inputs.clone()]
    }

    /// Takes one control step in the `live` lanes. `motors` run from 0 to 1, robot by robot, in the
    /// order of [`Robot::motors`](crate::Robot::motors). Other lanes must be reset before further
    /// use.
    ///
    /// # Panics
    /// If there are too few motors.
    pub fn step(&mut self, live: LaneSet, motors: &[Lanes]) {
        dispatch!(simd => self.take_step(simd, live, motors));
    }

    /// Every signal, at the index that [`Setup::watch`] gives.
    #[inline]
    pub fn signals(&self) -> &[Lanes] {
        &self.signals
    }

    /// Where a robot is in a lane.
    pub fn pose(&self, lane: usize, robot: usize) -> Pose {
        self.engine.bodies().poses[robot].get(lane)
    }

    /// Whether a robot's wheels are its controller's: it has power, and its gripper did not take them
    /// in the last step.
    pub fn is_in_control(&self, lane: usize, robot: usize) -> bool {
        self.units[robot].is_in_control(lane)
    }

    /// The objects that stand on a lane's floor.
    pub fn objects(&self, lane: usize) -> impl Iterator<Item = Disc> {
        self.engine.bodies().standing(lane).map(|(_, disc)| disc)
    }

    pub(crate) fn scene(&self, lane: usize) -> &Scene {
        &self.scenes[lane]
    }

    fn note_pose(&mut self, lane: usize, robot: usize) {
        let Pose { position, heading } = self.pose(lane, robot);
        let values = [position.x, position.y, heading.x, heading.y];
        for (state, value) in
            [State::X, State::Y, State::East, State::North].into_iter().zip(values)
        {
            self.signals[state.index(robot)][lane] = value;
        }
    }

    #[inline(always)]
    fn read_sensors<S: Simd>(&mut self, simd: S, live: LaneSet) {
        for unit in &mut self.units {
            unit.sense(
                simd,
                live,
                &mut *self.engine,
                &self.landmarks,
                &mut self.rings,
                &mut self.signals,
            );
        }
    }

    #[inline(always)]
    fn take_step<S: Simd>(&mut self, simd: S, live: LaneSet, motors: &[Lanes]) {
        let states = self.signals.as_chunks_mut().0;
        for ((unit, states), stroke) in
            self.units.iter_mut().zip(&mut *states).zip(&mut self.strokes)
        {
            unit.command(simd, live, motors, states, stroke);
        }
        for _ in 0..self.strokes_a_step {
            self.engine.drive(live, &self.strokes, &mut self.touches);
        }
        for (robot, (unit, touch)) in self.units.iter_mut().zip(&mut self.touches).enumerate() {
            let touch = std::mem::take(touch);
            for lane in
                unit.finish(simd, touch, &mut *self.engine, &self.scenes, &mut states[robot])
            {
                states[0][State::Removed as usize][lane] += 1.0;
                states[0][State::Remaining as usize][lane] -= 1.0;
            }
        }
        let step = &mut states[0][State::Step as usize];
        let steps = step.load(simd) + 1.0;
        step.store(steps);
        states[0][State::Time as usize].store(steps * self.setup.step.high);

        self.landmarks.roam(simd);
        let (bodies, per_step) =
            (self.engine.bodies(), Wide::splat(simd, 1.0 / self.setup.step.high));
        for unit in &mut self.units {
            unit.observe(per_step, bodies, &self.landmarks, &mut self.signals);
        }
        if let Some(route) = &mut self.route {
            route.observe(simd, &bodies.poses, &self.landmarks.zones, &mut self.signals);
        }
        if let Some(tiles) = &mut self.tiles {
            tiles.observe(simd, live, &self.scenes, &bodies.poses, &mut self.signals);
        }
    }
}
