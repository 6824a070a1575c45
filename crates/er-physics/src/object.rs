//! The description of a world's cylinders.

use er_lanes::setting::BadSetting;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Place;
use crate::amount::{Count, Length, Mass, Ratio};
use crate::limits::{MASSES, MOST_OBJECTS, SHADES, SIZES};

/// A group of like cylinders.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    /// What formulas, rules and overrides call the group.
    pub name: String,
    /// What a robot can do to one.
    pub kind: ObjectKind,
    /// Half its width.
    pub radius: Length,
    /// How many a trial starts with.
    pub count: Count,
    /// Where they start.
    pub place: Place,
    /// How bright they look, from 0 to 1.
    pub shade: Ratio,
    /// The mass of one. Only `rigid` uses it.
    pub mass: Mass,
    /// Its coefficient of friction on the floor. Only `rigid` uses it.
    pub friction: Ratio,
}

/// What a robot can do to an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectKind {
    /// Nothing.
    Fixed,
    /// Push it.
    Pushable,
    /// Push it, or lift it with a gripper.
    #[default]
    Graspable,
    /// Drive over it. It is painted on the floor, and no ray meets it.
    Flat,
}

impl Default for Object {
    /// One of Nolfi's cylinders, anywhere. Its mass and friction are our own figures.
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: ObjectKind::default(),
            radius: 0.0115.into(),
            count: 1.into(),
            place: Place::default(),
            shade: 0.5.into(),
            mass: 0.01.into(),
            friction: 0.4.into(),
        }
    }
}

impl Object {
    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        self.radius.check("radius", SIZES)?;
        self.count.check("count", 0..=MOST_OBJECTS)?;
        self.shade.check("shade", SHADES)?;
        self.mass.check("mass", MASSES)?;
        self.friction.check("friction", 0.0..=10.0)?;
        self.place.check().map_err(|bad| bad.under("place"))
    }
}
