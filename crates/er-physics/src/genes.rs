//! Amounts whose values come from a genome, and not from chance.
//!
//! Such an amount is written as a range, like one that is drawn for each trial. So all that is sized
//! or checked by the ends of ranges holds for every genome.

use std::fmt::{Arguments, Display};

use er_lanes::LANES;
use er_lanes::setting::{BadSetting, require};

use crate::amount::{Amount, Dimension};
use crate::{Channel, Robot};

/// A description with amounts that genes can set.
pub trait Evolvable: Clone {
    /// Shows each of those to the `visitor`, always in the same order.
    fn visit(&mut self, visitor: &mut Visitor);

    /// Each one's key, unit and range.
    fn amounts(&self) -> Vec<Channel> {
        let mut all = Vec::new();
        self.clone().visit(&mut Visitor(&mut |key, unit, [low, high]| {
            all.push(Channel::new(key, unit, [*low, *high]));
        }));
        all
    }
}

/// Is shown the key, the unit and the ends of one amount after another.
pub struct Visitor<'a>(&'a mut dyn FnMut(Arguments, &str, [&mut f32; 2]));

impl Visitor<'_> {
    /// Shows it the `amount` at this `key`.
    pub fn see<D: Dimension>(&mut self, key: impl Display, amount: &mut Amount<D>) {
        self.0(format_args!("{key}"), D::UNITS[0].0, [&mut amount.low, &mut amount.high]);
    }
}

/// A description as it is in each lane.
#[derive(Clone, Debug)]
pub struct Variants<T> {
    /// With no genes, there is only one.
    lanes: Vec<T>,
    /// The index of each gene's amount, in order.
    places: Vec<usize>,
    genes: Vec<Channel>,
}

impl<T: Evolvable> Variants<T> {
    /// Those of what is `written`, with a gene for the amount at each of the `keys`. The key of a list
    /// stands for each range in it. Until a lane has a genome, its amounts stay ranges.
    pub fn new(written: &T, keys: &[String]) -> Result<Self, BadSetting> {
        let (all, mut places) =
            (if keys.is_empty() { Vec::new() } else { written.amounts() }, Vec::new());
        for (index, key) in keys.iter().enumerate() {
            let is_meant = |&at: &usize| {
                let rest = all[at].name.strip_prefix(key.as_str());
                rest.is_some_and(|rest| {
                    rest.is_empty()
                        || rest.strip_prefix('.').is_some_and(|it| it.parse::<usize>().is_ok())
                })
            };
            let mut meant: Vec<_> = (0..all.len()).filter(is_meant).collect();
            if meant.is_empty() {
                let names = all.iter().map(|it| &it.name);
                return Err(BadSetting::unknown(format!("genes.{index}"), "amount", key, names));
            }
            meant.retain(|&at| all[at].scale[0] < all[at].scale[1]);
            let cause =
                format!("write `{key}` as a range, [low, high], for its gene to choose from");
            require(!meant.is_empty(), format!("genes.{index}"), cause)?;
            places.extend(meant);
        }
        places.sort_unstable();
        places.dedup();
        Ok(Self {
            lanes: vec![written.clone(); if places.is_empty() { 1 } else { LANES }],
            genes: places.iter().map(|&at| all[at].clone()).collect(),
            places,
        })
    }

    /// The key, the unit and the range of each gene, in order.
    pub fn genes(&self) -> &[Channel] {
        &self.genes
    }

    /// Takes a value for each gene off the front of `values`, and holds it within its range.
    pub fn embody(&mut self, lane: usize, values: &mut &[f32]) {
        if self.places.is_empty() {
            return;
        }
        let (mut place, mut genes) = (0, self.places.iter().zip(&self.genes).peekable());
        self.lanes[lane].visit(&mut Visitor(&mut |_, _, [low, high]| {
            if let Some((_, gene)) = genes.next_if(|&(&at, _)| at == place)
                && let Some(value) = values.split_off_first()
            {
                *low = value.max(gene.scale[0]).min(gene.scale[1]);
                *high = *low;
            }
            place += 1;
        }));
    }

    /// That of a `lane`.
    #[inline]
    pub fn of(&self, lane: usize) -> &T {
        self.lanes.get(lane).unwrap_or(&self.lanes[0])
    }
}

impl Evolvable for Robot {
    fn visit(&mut self, visitor: &mut Visitor) {
        let body = &mut self.body;
        visitor.see("body.radius", &mut body.radius);
        visitor.see("body.axle", &mut body.axle);
        visitor.see("body.wheel_gain", &mut body.wheel_gain);
        visitor.see("body.left_gain", &mut body.left_gain);
        visitor.see("body.right_gain", &mut body.right_gain);
        visitor.see("body.wheel_noise", &mut body.wheel_noise);
        visitor.see("body.lag", &mut body.lag);
        visitor.see("body.shade", &mut body.shade);
        visitor.see("body.mass", &mut body.mass);
        visitor.see("body.wheel_force", &mut body.wheel_force);
        for (kind, ring) in &mut self.rings {
            let kind = kind.name();
            for (number, bearing) in ring.bearings.iter_mut().enumerate() {
                visitor.see(format_args!("{kind}.bearings.{number}"), bearing);
            }
            ring.arc.iter_mut().for_each(|arc| visitor.see(format_args!("{kind}.arc"), arc));
            visitor.see(format_args!("{kind}.spread"), &mut ring.spread);
            visitor.see(format_args!("{kind}.range"), &mut ring.range);
            visitor.see(format_args!("{kind}.noise"), &mut ring.noise);
        }
        if let Some(battery) = &mut self.battery {
            visitor.see("battery.life", &mut battery.life);
            visitor.see("battery.effort", &mut battery.effort);
            visitor.see("battery.start", &mut battery.start);
            visitor.see("battery.charge_time", &mut battery.charge_time);
        }
        for (name, start) in &mut self.variables {
            visitor.see(format_args!("variables.{name}"), start);
        }
    }
}
