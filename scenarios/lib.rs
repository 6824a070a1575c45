//! The built-in scenarios. They are ordinary scenario files, carried inside the `er` binary.

macro_rules! scenarios {
    ($($name:literal),* $(,)?) => {
        /// The name and the text of each.
        pub const ALL: &[(&str, &str)] = &[$(($name, include_str!(concat!($name, ".toml")))),*];
    };
}

scenarios!["garbage-collector", "garbage-collector-1997", "reference"];
