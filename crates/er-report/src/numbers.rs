//! Numbers, as people read them.

/// A number to four significant digits, whatever its size.
pub fn figure(number: f64) -> String {
    rounded(number, 4)
}

pub(crate) fn rounded(number: f64, digits: usize) -> String {
    let number = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    match number.abs() {
        0.0 => "0".to_owned(),
        1e-4..1e7 => number.to_string(),
        _ => format!("{number:e}"),
    }
}

/// A count, in millions or billions if it is that large.
pub fn count(number: f64) -> String {
    match number {
        1e9.. => format!("{:.2} billion", number / 1e9),
        1e6.. => format!("{:.1} million", number / 1e6),
        _ => format!("{number:.0}"),
    }
}
