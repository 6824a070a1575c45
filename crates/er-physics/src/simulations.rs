//! Sixteen simulations side by side: all that is the same on both engines.

use std::f32::consts::FRAC_1_SQRT_2;

use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Noise, Real, Seed, Simd, Stream, Vec2, Wide, dispatch};

use crate::amount::Length;
use crate::builder::Builder;
use crate::engine::Engine;
use crate::faults::Breakdown;
use crate::gripper::{Events, Grippers, TRIGGER};
use crate::infrared::Cones;
use crate::landmarks::Landmarks;
use crate::scene::Scene;
use crate::wheels::Wheels;
use crate::{Disc, ObjectKind, Place, Pose, Sensor, Setup, Side, State};

/// One trial in each lane, driven by the caller: [`reset`](Self::reset) a lane, then
/// [`sense`](Self::sense) and [`step`](Self::step) in turn. No lane affects another.
pub struct Simulations {
    setup: Setup,
    engine: Box<dyn Engine>,
    builder: Builder,
    scenes: [Scene; LANES],
    /// Randomness for what happens during a trial.
    streams: [Stream; LANES],
    noise: Noise,
    wheels: Wheels,
    radius: Lanes,
    breakdowns: Vec<Breakdown>,
    cones: Cones,
    /// The sensors that are not cones, each with its index among the readings.
    other_sensors: Vec<(usize, Sensor)>,
    grippers: Grippers,
    landmarks: Landmarks,
    /// Every [`State`], then the facts about each zone, then the readings of the setup's sensors.
    signals: Vec<Lanes>,
}

impl Simulations {
    /// Simulations with no trial in any lane.
    pub fn new(setup: Setup) -> Result<Self, BadSetting> {
        setup.check()?;
        let sensors = setup.sensors.iter().copied().enumerate();
        Ok(Self {
            engine: setup.engine.build(&setup),
            builder: Builder::new(&setup),
            landmarks: Landmarks::new(&setup.world),
            scenes: Default::default(),
            streams: Default::default(),
            noise: Noise::default(),
            wheels: Wheels::new(&setup),
            radius: Lanes::ZERO,
            breakdowns: Breakdown::all(&setup)?,
            cones: Cones::new(setup.robot.ir, &setup.sensors),
            other_sensors: sensors
                .filter(|(_, sensor)| !matches!(sensor, Sensor::Infrared(_)))
                .collect(),
            grippers: Grippers::default(),
            signals: vec![Lanes::ZERO; setup.first_reading() + setup.sensors.len()],
            setup,
        })
    }

    /// What these were built from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Starts, in `lane`, the trial that `seed` names. It fails if the world cannot be laid out.
    pub fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), BadSetting> {
        let scene = &mut self.scenes[lane];
        scene.draw(&self.setup, &mut self.builder, seed.child(0))?;
        self.engine.reset(lane, scene);
        self.cones.reset(lane, scene.chassis.radius, seed.child(1));
        self.noise.reset(lane, seed.child(2));
        self.streams[lane] = seed.child(3).stream();
        self.grippers.empty(lane);

        self.wheels.reset(lane, &scene.chassis);
        self.radius[lane] = scene.chassis.radius;
        for (breakdown, index) in self.breakdowns.iter_mut().zip(0..) {
            breakdown.reset(lane, seed.child(4).child(index));
        }

        let standing = scene.cylinders.iter().filter(|cylinder| cylinder.start.is_some());
        let graspable = standing.filter(|cylinder| cylinder.kind == ObjectKind::Graspable).count();
        self.signals.iter_mut().for_each(|signal| signal[lane] = 0.0);
        self.signals[State::Remaining as usize][lane] = graspable as f32;
        self.landmarks.reset(lane, scene, &mut self.signals);
        self.note_position(lane);
        Ok(())
    }

    /// Reads the setup's sensors in the `live` lanes, all of which must have been reset.
    pub fn sense(&mut self, live: LaneSet) -> &[Lanes] {
        dispatch!(simd => self.read_sensors(simd, live));
        &self.signals[self.setup.first_reading()..]
    }

    /// Takes one control step in the `live` lanes. `motors` run from 0 to 1, in the order of
    /// [`Robot::motors`](crate::Robot::motors). Other lanes must be reset before further use.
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

    /// Where a lane's robot is.
    pub fn pose(&self, lane: usize) -> Pose {
        self.engine.poses().get(lane)
    }

    /// The objects that stand on a lane's floor.
    pub fn objects(&self, lane: usize) -> impl Iterator<Item = Disc> {
        let slots = 0..self.scenes[lane].cylinders.len();
        slots.filter_map(move |object| self.engine.object(lane, object))
    }

    /// Stands a lane's robot somewhere else.
    pub fn teleport(&mut self, lane: usize, pose: Pose) {
        self.engine.teleport(lane, pose);
        self.note_position(lane);
    }

    /// Stands the setup's extra number `extra` before the robot, moving it if it already stands
    /// somewhere. Nothing happens if it is in the gripper, or if there is no room for it.
    pub fn bring_in(&mut self, lane: usize, extra: usize) {
        let (scene, pose) = (&self.scenes[lane], self.pose(lane));
        let object = scene.cylinders.len() - self.setup.extras.len() + extra;
        if self.grippers.loads[lane] == Some(object) {
            return;
        }
        let old_place = self.engine.object(lane, object);
        let robot = Disc { centre: pose.position, radius: scene.chassis.radius };
        let others = self.objects(lane).filter(|&other| Some(other) != old_place).chain([robot]);
        let others: Vec<_> = others.map(|other| (other, 0.0)).collect();

        let (extra, stream) = (&self.setup.extras[extra], &mut self.streams[lane]);
        let middle = pose.position + pose.heading * extra.ahead.draw(stream);
        let around =
            |at: f32| Some(Length::between(at - extra.within.high, at + extra.within.high));
        let place = Place { x: around(middle.x), y: around(middle.y), ..Place::default() };
        let cylinder = &scene.cylinders[object];
        if let Some(centre) = scene.find_room(&place, cylinder.radius, &others, stream) {
            self.engine.put(lane, object, Some(centre));
            if old_place.is_none() && cylinder.kind == ObjectKind::Graspable {
                self.signals[State::Remaining as usize][lane] += 1.0;
            }
        }
    }

    pub(crate) fn scene(&self, lane: usize) -> &Scene {
        &self.scenes[lane]
    }

    fn note_position(&mut self, lane: usize) {
        let position = self.pose(lane).position;
        self.signals[State::X as usize][lane] = position.x;
        self.signals[State::Y as usize][lane] = position.y;
    }

    #[inline(always)]
    fn read_sensors<S: Simd>(&mut self, simd: S, live: LaneSet) {
        let first = self.setup.first_reading();
        self.cones.read(simd, &mut *self.engine, live, &self.noise, &mut self.signals[first..]);
        for &(index, sensor) in &self.other_sensors {
            let pose = Pose::<Wide<S>>::read(simd, self.engine.poses());
            let reading = match sensor {
                Sensor::Infrared(_) => continue,
                Sensor::Barrier => self.grippers.holding.mask(simd).number(),
                Sensor::Goal(zone, aspect) => self.landmarks.aim(
                    zone,
                    aspect,
                    pose,
                    self.setup.world.arena.largest().length(),
                ),
                Sensor::Bumper => self.state(simd, State::Bumped),
                Sensor::Encoder(side) => self.wheels.encoder(simd, side as usize),
                Sensor::Floor => self.landmarks.shade(pose.position),
                Sensor::Odour(side) => {
                    let ahead = self.radius.load(simd) * FRAC_1_SQRT_2;
                    let left = if side == Side::Left { ahead } else { -ahead };
                    self.landmarks.smell(pose.to_world(Vec2::new(ahead, left)))
                }
            };
            self.signals[first + index].store(reading);
        }
        for breakdown in &mut self.breakdowns {
            breakdown
                .spoil(self.signals[State::Step as usize].load(simd), &mut self.signals[first..]);
        }
    }

    #[inline(always)]
    fn take_step<S: Simd>(&mut self, simd: S, live: LaneSet, motors: &[Lanes]) {
        let commands = self.wheels.commands(simd, motors);
        self.note(State::LeftWheel, commands[0]);
        self.note(State::RightWheel, commands[1]);
        let [left, right] = self.wheels.respond(commands, &self.noise);

        let (bumped, struck) = if self.setup.robot.gripper {
            let trigger = Wide::splat(simd, TRIGGER);
            let holding = self.grippers.holding;
            let picking = trigger.below(motors[2].load(simd)).lanes() & (live - holding);
            let releasing = trigger.below(motors[3].load(simd)).lanes() & live & holding;
            let busy = (picking | releasing).mask(simd);
            let routine = picking.mask(simd).number() * self.wheels.back_off;
            let bumped = self.drive(
                live,
                Wide::select(busy, routine, left),
                Wide::select(busy, routine, right),
            );
            (bumped, self.work_grippers(simd, picking, releasing))
        } else {
            (self.drive(live, left, right), LaneSet::NONE)
        };
        self.note(State::Bumped, bumped.mask(simd).number());
        self.note(State::Crashed, (bumped | struck).mask(simd).number());

        let now = self.engine.poses().position.load(simd);
        let before = Vec2::new(self.state(simd, State::X), self.state(simd, State::Y));
        self.note(State::Speed, (now - before).length() * (1.0 / self.setup.step.high));
        self.note(State::X, now.x);
        self.note(State::Y, now.y);
        self.note(State::Step, self.state(simd, State::Step) + 1.0);
        self.landmarks.observe(live, now, &mut self.signals);
        self.noise.advance(simd);
    }

    #[inline(always)]
    fn drive<S: Simd>(&mut self, live: LaneSet, left: Wide<S>, right: Wide<S>) -> LaneSet {
        let stroke = &self.wheels.roll([left, right]);
        (0..self.wheels.strokes)
            .fold(LaneSet::NONE, |bumped, _| bumped | self.engine.drive(live, stroke))
    }

    /// Runs the routines, and returns the lanes in which a finger struck something.
    #[inline(always)]
    fn work_grippers<S: Simd>(&mut self, simd: S, picking: LaneSet, releasing: LaneSet) -> LaneSet {
        let (engine, mut events) = (&mut *self.engine, Events::default());
        for lane in picking {
            self.grippers.pick_up(lane, engine, &self.scenes[lane], &mut events);
        }
        for lane in releasing {
            self.grippers.release(lane, engine, &self.scenes[lane], &mut events, &mut self.signals);
        }
        self.note(State::Struck, events.struck.mask(simd).number());
        self.note(State::GraspedWall, events.grasped_wall.mask(simd).number());
        self.note(State::Grasped, events.grasped.mask(simd).number());
        self.note(State::Released, events.released.mask(simd).number());
        self.note(State::DroppedInside, events.dropped_inside.mask(simd).number());
        self.note(State::Holding, self.grippers.holding.mask(simd).number());
        events.struck
    }

    #[inline(always)]
    fn state<S: Simd>(&self, simd: S, state: State) -> Wide<S> {
        self.signals[state as usize].load(simd)
    }

    #[inline(always)]
    fn note<S: Simd>(&mut self, state: State, value: Wide<S>) {
        self.signals[state as usize].store(value);
    }
}
