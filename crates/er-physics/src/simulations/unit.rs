//! One robot in every lane: all of it but its body, which the engine has.

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Noise, Real, Seed, Simd, Vec2, Wide};

use crate::battery::Charge;
use crate::bodies::Bodies;
use crate::engine::{Engine, Stroke, Touch};
use crate::gripper::{Gripper, TRIGGER};
use crate::landmarks::Landmarks;
use crate::robot::Chassis;
use crate::scene::Scene;
use crate::sensors::{Breakdown, Report, Rings};
use crate::vision::Eye;
use crate::wheels::Wheels;
use crate::{Fact, Pose, Robot, Sensor, Setup, Side, Signal, State, Thing};

/// One robot's part of the signals. The shared states are kept only in the first robot's.
pub(super) type States = [Lanes; State::COUNT];

pub(super) struct Unit {
    robot: usize,
    pub team: usize,
    pub member: usize,
    /// Where its motors start among those of all robots.
    first_motor: usize,
    noise: Noise,
    wheels: Wheels,
    pub gripper: Option<Gripper>,
    battery: Option<Charge>,
    eye: Option<Eye>,
    pub variables: Vec<Lanes>,
    /// The index of its [`Rings`].
    pub rings: usize,
    pub breakdowns: Vec<Breakdown>,
    /// The sensors that are on no ring, and the facts that are watched, each with its signal.
    readings: Vec<(Sensor, usize)>,
    facts: Vec<(Thing, Fact, usize)>,
}

impl Unit {
    /// Every robot of `setup`. Their `rings` are added to that list.
    pub fn all(setup: &Setup, rings: &mut Vec<Rings>) -> Result<Vec<Self>, BadSetting> {
        let (mut units, mut first_motor) = (Vec::new(), 0);
        for (robot, (team, like)) in setup.members().enumerate() {
            let member = robot - setup.team(team).start;
            let fact = |(signal, index): (Signal, usize)| match signal {
                Signal::Of(thing, fact) if robot == 0 || !signal.is_shared() => {
                    Some((thing, fact, index))
                }
                _ => None,
            };
            let readings = setup.readings(team, member);
            let goals = setup.readings(team, member).filter_map(|(sensor, _)| {
                if let Sensor::Goal(thing, _) = sensor { Some(thing) } else { None }
            });
            let charge = |battery| Charge::new(battery, &setup.world, setup.step.high);
            if member == 0 || rings.last().is_some_and(|last| !last.is_exact) {
                rings.push(Rings::new(setup, team));
            }
            units.push(Self {
                member,
                robot,
                team,
                first_motor,
                noise: Noise::default(),
                wheels: Wheels::new(setup, &like.body),
                gripper: like.gripper.then(|| Gripper::new(robot)),
                battery: like.battery.as_ref().map(charge),
                eye: like.vision.map(|vision| Eye::new(vision, goals)),
                variables: vec![Lanes::ZERO; like.variables.len()],
                rings: rings.len() - 1,
                breakdowns: Breakdown::all(setup, team, member)?,
                readings: readings
                    .filter(|(sensor, _)| !matches!(sensor, Sensor::Ring(..)))
                    .collect(),
                facts: setup.kept(team, member).filter_map(fact).collect(),
            });
            first_motor += like.motors().len();
        }
        Ok(units)
    }

    pub fn reset(
        &mut self,
        lane: usize,
        like: &Robot,
        chassis: &Chassis,
        rings: &mut [Rings],
        trial: Seed,
    ) {
        let seed = Seed(trial.0 ^ (self.robot as u64) << 48);
        self.noise.reset(lane, seed.child(2));
        self.wheels.reset(lane, chassis);
        rings[self.rings].reset(lane, like, chassis.radius, seed.child(1));
        for (breakdown, index) in self.breakdowns.iter_mut().zip(0..) {
            breakdown.reset(lane, seed.child(4).child(index));
        }
        if let Some(gripper) = &mut self.gripper {
            gripper.reset(lane);
        }
        if let Some((charge, battery)) = self.battery.as_mut().zip(like.battery.as_ref()) {
            charge.reset(lane, battery, seed.child(5));
        }
        for ((variable, (_, start)), index) in
            self.variables.iter_mut().zip(&like.variables).zip(0..)
        {
            variable[lane] = start.draw(&mut seed.child(6).child(index).stream());
        }
    }

    pub fn is_in_control(&self, lane: usize) -> bool {
        let is_busy =
            self.gripper.as_ref().is_some_and(|it| (it.picking | it.releasing).contains(lane));
        !is_busy && self.battery.as_ref().is_none_or(|battery| battery.level[lane] > 0.0)
    }

    #[inline(always)]
    pub fn sense<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        engine: &mut dyn Engine,
        landmarks: &Landmarks,
        rings: &mut [Rings],
        signals: &mut [Lanes],
    ) {
        let report = &mut Report { member: self.member, noise: &self.noise, signals };
        rings[self.rings].read(simd, live, self.robot, engine, landmarks, report);
        if let Some(eye) = &mut self.eye {
            eye.look(live, self.robot, engine, landmarks);
        }
        for &(sensor, index) in &self.readings {
            let bodies = engine.bodies();
            let pose = Pose::<Wide<S>>::read(simd, &bodies.poses[self.robot]);
            let reading = match (sensor, &self.gripper, &self.battery) {
                (Sensor::Barrier, Some(gripper), _) => gripper.holding.mask(simd).number(),
                (Sensor::Battery, _, Some(battery)) => battery.level.load(simd),
                (Sensor::Goal(thing, aspect), ..) => {
                    let sight = match self.eye.as_ref().and_then(|eye| eye.sighting(thing)) {
                        Some((offset, seen)) => (offset.load(simd), seen.mask(simd)),
                        None => landmarks.sight(simd, thing, self.robot, bodies),
                    };
                    landmarks.aim(simd, aspect, sight)
                }
                (Sensor::Bumper, ..) => signals[State::Bumped.index(self.robot)].load(simd),
                (Sensor::Encoder(side), ..) => self.wheels.encoder(simd, side as usize),
                (Sensor::Variable(index), ..) => self.variables[index].load(simd),
                (Sensor::Floor, ..) => landmarks.shade(pose.position),
                (Sensor::Odour(side), ..) => {
                    let ahead = bodies.radii[self.robot].load(simd) * FRAC_1_SQRT_2;
                    let left = if side == Side::Left { ahead } else { -ahead };
                    landmarks.smell(pose.to_world(Vec2::new(ahead, left)))
                }
                (Sensor::Ring(..) | Sensor::Barrier | Sensor::Battery, ..) => continue,
            };
            signals[index].store(reading);
        }
        for breakdown in &mut self.breakdowns {
            breakdown.spoil(signals[State::Step.index(self.robot)].load(simd), signals);
        }
    }

    /// Turns its share of the `motors` into the `stroke` that this step repeats.
    #[inline(always)]
    pub fn command<S: Simd>(
        &mut self,
        simd: S,
        live: LaneSet,
        motors: &[Lanes],
        states: &mut States,
        stroke: &mut Stroke,
    ) {
        let motors = &motors[self.first_motor..];
        let commands = self.wheels.commands(simd, motors);
        states[State::LeftWheel as usize].store(commands[0]);
        states[State::RightWheel as usize].store(commands[1]);
        let [mut left, mut right] = self.wheels.respond(commands, &self.noise);
        let mut powered = live;
        if let Some(battery) = &self.battery {
            let has_power = battery.has_power(simd);
            [left, right] = [left * has_power.number(), right * has_power.number()];
            powered = live & has_power.lanes();
        }
        if let Some(gripper) = &mut self.gripper {
            let trigger = Wide::splat(simd, TRIGGER);
            gripper.picking =
                trigger.below(motors[2].load(simd)).lanes() & (powered - gripper.holding);
            gripper.releasing =
                trigger.below(motors[3].load(simd)).lanes() & powered & gripper.holding;
            let busy = (gripper.picking | gripper.releasing).mask(simd);
            let routine = gripper.picking.mask(simd).number() * self.wheels.back_off;
            [left, right] = [Wide::select(busy, routine, left), Wide::select(busy, routine, right)];
        }
        self.wheels.roll([left, right], stroke);
    }

    /// Finishes the gripper's routines, and notes the events of the step. Returns the lanes in which
    /// it put an object outside.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &mut self,
        simd: S,
        touch: Touch,
        engine: &mut dyn Engine,
        scenes: &[Arc<Scene>; LANES],
        states: &mut States,
    ) -> LaneSet {
        let (mut crashed, mut removed) = (touch.anything, LaneSet::NONE);
        if let Some(gripper) = &mut self.gripper {
            let events = gripper.work(engine, scenes);
            note(simd, states, State::Struck, events.struck);
            note(simd, states, State::GraspedWall, events.grasped_wall);
            note(simd, states, State::Grasped, events.grasped);
            note(simd, states, State::Released, events.released);
            note(simd, states, State::DroppedInside, events.dropped_inside);
            note(simd, states, State::Holding, gripper.holding);
            (crashed, removed) = (crashed | events.struck, events.released - events.dropped_inside);
        }
        note(simd, states, State::Bumped, touch.anything);
        note(simd, states, State::Met, touch.robot);
        note(simd, states, State::Crashed, crashed);
        removed
    }

    /// Notes where the step has left it.
    #[inline(always)]
    pub fn observe<S: Simd>(
        &mut self,
        per_step: Wide<S>,
        bodies: &Bodies,
        landmarks: &Landmarks,
        signals: &mut [Lanes],
    ) {
        let simd = per_step.token();
        let pose = Pose::<Wide<S>>::read(simd, &bodies.poses[self.robot]);
        let states: &mut States = &mut signals.as_chunks_mut().0[self.robot];
        let before =
            Vec2::new(states[State::X as usize].load(simd), states[State::Y as usize].load(simd));
        states[State::Speed as usize].store((pose.position - before).length() * per_step);
        states[State::X as usize].store(pose.position.x);
        states[State::Y as usize].store(pose.position.y);
        states[State::East as usize].store(pose.heading.x);
        states[State::North as usize].store(pose.heading.y);
        if let Some(battery) = &mut self.battery {
            let charging = match battery.charger.map(|zone| &landmarks.zones[zone]) {
                Some(zone) => zone.contains(pose.position).lanes() & zone.on,
                None => LaneSet::NONE,
            };
            let wheels = [State::LeftWheel, State::RightWheel].map(|wheel| &states[wheel as usize]);
            battery.spend([wheels[0].load(simd), wheels[1].load(simd)], charging.mask(simd));
        }
        for &(thing, fact, index) in &self.facts {
            signals[index].store(landmarks.measure(simd, thing, fact, self.robot, bodies));
        }
        self.noise.advance(simd);
    }
}

#[inline(always)]
fn note<S: Simd>(simd: S, states: &mut States, state: State, lanes: LaneSet) {
    states[state as usize].store(lanes.mask(simd).number());
}
