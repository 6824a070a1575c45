//! The built-in scenarios. They are ordinary scenario files, carried inside the `er` binary.

macro_rules! scenarios {
    ($($name:literal),* $(,)?) => {
        /// The name and the text of each.
        pub const ALL: &[(&str, &str)] = &[$(($name, include_str!(concat!($name, ".toml")))),*];
    };
}

scenarios![
    "garbage-collector",
    "garbage-collector-1997",
    "obstacle-avoidance",
    "reference",
    "t-maze"
];

/// The text of the one called `name`.
pub fn text(name: &str) -> Option<&'static str> {
    ALL.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// What `er new` writes.
pub const STARTER: &str = include_str!("templates/starter.toml");

/// What `er new --map` writes, once its `<BLANKS>` are filled.
pub const NAVIGATION: &str = include_str!("templates/navigation.toml");
