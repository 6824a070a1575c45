//! Amounts in files: reading them, writing them, and describing them to editors.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::{Amount, Count, Dimension};

impl<D: Dimension> Amount<D> {
    /// The exact amount in text such as `23 mm` or `5CM`, or why there is none.
    pub fn parse(text: &str) -> Result<Self, String> {
        parse::<D>(text).map(|value| Self::exactly(value as f32))
    }
}

/// The value in SI units of text such as `23 mm` or `5CM`.
fn parse<D: Dimension>(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.');
    let symbol = text[number.len()..].trim();
    let Ok(number) = number.trim().parse::<f64>() else {
        let advice =
            if number.contains(',') { "; write decimals with a point, and no commas" } else { "" };
        return Err(format!("expected {}, not \"{text}\"{advice}", D::EXAMPLE));
    };
    match D::UNITS.iter().find(|(unit, _)| unit.eq_ignore_ascii_case(symbol)) {
        Some((_, size)) => Ok(number * size),
        None if symbol.is_empty() => Ok(number),
        None => {
            let units = D::UNITS.iter().filter(|(unit, _)| !unit.is_empty());
            let units: Vec<_> = units.map(|(unit, _)| format!("`{unit}`")).collect();
            Err(format!("unknown unit `{symbol}`, expected one of {}", units.join(", ")))
        }
    }
}

/// Reads one value, or a pair as the ends of a range.
#[derive(Clone, Copy)]
struct Ends {
    expected: &'static str,
    from_text: fn(&str) -> Result<f64, String>,
}

impl<'de> Visitor<'de> for Ends {
    type Value = [f64; 2];

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, or [low, high]", self.expected)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<[f64; 2], E> {
        Ok([value; 2])
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<[f64; 2], E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<[f64; 2], E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<[f64; 2], E> {
        self.visit_f64((self.from_text)(text).map_err(E::custom)?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<[f64; 2], A::Error> {
        let ends = (items.next_element_seed(self)?, items.next_element_seed(self)?);
        match (ends, items.next_element::<IgnoredAny>()?) {
            ((Some([low, _]), Some([_, high])), None) => Ok([low, high]),
            _ => Err(de::Error::custom("a range has two values: [low, high]")),
        }
    }
}

impl<'de> de::DeserializeSeed<'de> for Ends {
    type Value = [f64; 2];

    fn deserialize<T: Deserializer<'de>>(self, deserializer: T) -> Result<[f64; 2], T::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, D: Dimension> Deserialize<'de> for Amount<D> {
    fn deserialize<T: Deserializer<'de>>(deserializer: T) -> Result<Self, T::Error> {
        let ends = Ends { expected: D::EXAMPLE, from_text: parse::<D> };
        let [low, high] = deserializer.deserialize_any(ends)?;
        Ok(Self::between(low as f32, high as f32))
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<T: Deserializer<'de>>(deserializer: T) -> Result<Self, T::Error> {
        let from_text =
            |text: &str| Err(format!("expected a whole number, not the text \"{text}\""));
        let ends = deserializer.deserialize_any(Ends { expected: "a whole number", from_text })?;
        let [low, high] = ends.map(|value| match value as u32 {
            whole if f64::from(whole) == value => Ok(whole),
            _ if value > f64::from(u32::MAX) => Err(de::Error::custom("is far too large")),
            _ => Err(de::Error::custom(format!("expected a whole number, 0 or more, not {value}"))),
        });
        Ok(Self { low: low?, high: high? })
    }
}

fn write_ends<S: Serializer, T: Serialize + PartialEq>(
    ends: [T; 2],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if ends[0] == ends[1] { ends[0].serialize(serializer) } else { ends.serialize(serializer) }
}

impl<D> Serialize for Amount<D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write_ends([self.low, self.high], serializer)
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write_ends([self.low, self.high], serializer)
    }
}

fn one_or_range(name: &str, one: Schema) -> Schema {
    let range = json_schema!({ "type": "array", "items": one, "minItems": 2, "maxItems": 2 });
    json_schema!({ "title": name.to_lowercase(), "anyOf": [one, range] })
}

impl<D: Dimension> JsonSchema for Amount<D> {
    fn schema_name() -> Cow<'static, str> {
        D::NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        one_or_range(D::NAME, json_schema!({ "type": ["number", "string"] }))
    }
}

impl JsonSchema for Count {
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        one_or_range("count", json_schema!({ "type": "integer", "minimum": 0 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::amount::{Angle, Length};

    fn read<'de, T: Deserialize<'de>>(text: &str) -> Result<T, String> {
        T::deserialize(text.parse::<toml::Value>().unwrap()).map_err(|error| error.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_length() {
        for text in
            ["0.05", r#""5cm""#, r#""5 CM""#, r#"" 50.0 mm ""#, r#""5e1 mm""#, "\"5\u{a0}cm\""]
        {
            assert_eq!(read(text), Ok(Length::exactly(0.05)), "{text}");
        }
        assert_eq!(read(r#"["2 cm", 1]"#), Ok(Length::between(0.02, 1.0)));
        assert_eq!(read(r#""180°""#), Ok(Angle::exactly(std::f32::consts::PI)));
        assert_eq!(read("[1, 3.0]"), Ok(Count { low: 1, high: 3 }));
    }

    #[test]
    fn doubtful_amounts_are_refused_with_the_cause() {
        for (text, cause) in [
            (r#""1,500 mm""#, "with a point"),
            (r#""5 kg""#, "unknown unit `kg`"),
            (r#""wide""#, "expected a length"),
            ("[1, 2, 3]", "two values"),
        ] {
            let message = read::<Length>(text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
        assert!(read::<Count>("2.5").is_err() && read::<Count>("-1").is_err());
        assert!(read::<Length>("nan").unwrap().check("x", 0.0..=1.0).is_err());
    }
}
