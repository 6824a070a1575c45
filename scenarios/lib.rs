//! The built-in scenarios and studies. They are ordinary files, carried inside the `er` binary.

macro_rules! files {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!($folder, $name, ".toml")))),*]
    };
}

/// The name and the text of each scenario.
pub const ALL: &[(&str, &str)] = files![
    "": "abstract-subsumption", "ball-collector", "centre-seeking", "chemotaxis", "crawler", "double-pole",
        "embodied-evolution", "feudal-maze", "food-maze", "four-rooms", "gait", "garbage-collector",
        "garbage-collector-1997", "gridworld", "hard-maze", "hexapod", "illuminated-maze",
        "incremental-shaping", "learned-avoidance", "light-chasing", "light-switching", "mountain-car",
        "object-lifting", "obstacle-avoidance", "phototaxis-inversion", "predator-prey", "reference",
        "sensor-failure", "t-maze", "taxi", "value-iteration", "walker", "wall-following", "xor",
];

/// The name and the text of each study.
pub const STUDIES: &[(&str, &str)] = files![
    "studies/": "abstract-scaling", "avoidance-paradigms", "ball-collector-structure",
        "embodied-or-by-hand", "feudal-or-flat", "food-maze-shaping", "four-rooms-options",
        "gait-optimisers", "hard-maze-novelty", "incremental-or-at-once", "lifting-design",
        "lifting-structure", "light-chasing-architectures", "light-switching-plasticity",
        "mountain-car-bases", "neat-benchmarks", "noise-envelope", "nolfi-architectures", "nolfi-bootstrap",
        "optimisers", "phototaxis-recovery", "predator-prey-memory", "sensor-failure-monitor",
        "taxi-hierarchies",
];

/// The text of the scenario called `name`.
pub fn text(name: &str) -> Option<&'static str> {
    ALL.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// What `er new` writes.
pub const STARTER: &str = include_str!("templates/starter.toml");

/// What `er new --map` writes, once its `<BLANKS>` are filled.
pub const NAVIGATION: &str = include_str!("templates/navigation.toml");
