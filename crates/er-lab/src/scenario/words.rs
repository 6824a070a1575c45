//! A controller's `words`: what a program calls its inputs and outputs, and on what scales.

use er_lanes::setting::{BadSetting, require};
use er_physics::Channel;
use er_rules::{Vocabulary, Word, WordKind};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Interface;

/// A change to the words for some inputs or outputs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WordSection {
    /// One of them, such as `sonar.3`, or all that share a first part, such as `sonar`.
    of: String,
    /// What the text calls it, in place of its own name.
    name: Option<String>,
    /// What the text writes for 0 and for 1. By default that is -1 to 1 for a wheel, an encoder, a sine
    /// or a cosine, -180 to 180 for an angle, and otherwise 0 to 1.
    scale: Option<[f64; 2]>,
    /// Rules see a reading rounded to this, and set outputs likewise. By default the scale has 20
    /// steps, or 4 in a classifier system, and an angle has twice as many.
    step: Option<f64>,
    /// Whether the two ends of the scale are one value. By default only an angle's are.
    cyclic: Option<bool>,
    /// Names for evenly spaced values from 0 to 1, in place of numbers. A bumper, a whisker, and the
    /// gripper's barrier and triggers have `no` and `yes`.
    symbols: Option<Vec<String>>,
}

impl WordSection {
    fn is_numeric(&self) -> bool {
        self.scale.is_some() || self.step.is_some() || self.cyclic.is_some()
    }
}

fn is_named(channel: &Channel, name: &str) -> bool {
    channel.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The word for a `channel`. Of each setting, the last of its `sections` that has one gives it.
fn word(channel: &Channel, sections: &[WordSection], steps: f64) -> Result<Word, BadSetting> {
    let own = || sections.iter().enumerate().rev().filter(|(_, it)| is_named(channel, &it.of));
    let latest = || own().map(|(_, section)| section);
    let name = latest().find_map(|it| it.name.as_ref()).unwrap_or(&channel.name);
    let is_binary = ["touching", "holding", "trigger", "truth"].contains(&channel.unit.as_str());
    let word = match latest().find(|it| it.symbols.is_some() || it.is_numeric()) {
        Some(WordSection { symbols: Some(symbols), .. }) => Word::symbolic(name, symbols),
        None if is_binary => Word::symbolic(name, ["no", "yes"]),
        _ => {
            let usual =
                if channel.unit == "m/s" { [-1.0, 1.0] } else { channel.scale.map(f64::from) };
            let scale = latest().find_map(|it| it.scale).unwrap_or(usual);
            let is_cyclic = latest().find_map(|it| it.cyclic).unwrap_or(channel.unit == "degrees");
            let (kind, steps) =
                if is_cyclic { (WordKind::Cyclic, 2.0 * steps) } else { (WordKind::Linear, steps) };
            let step = latest().find_map(|it| it.step).unwrap_or((scale[1] - scale[0]) / steps);
            Word { name: name.clone(), scale, step, kind }
        }
    };
    let blamed = own().next().map_or("words".to_owned(), |(index, _)| format!("words.{index}"));
    word.check().map(|()| word).map_err(|bad| bad.under(blamed))
}

/// The words of an `interface`, whose scales have this many `steps` unless `sections` say otherwise.
pub(crate) fn vocabulary(
    sections: &[WordSection],
    interface: &Interface,
    steps: f64,
) -> Result<Vocabulary, BadSetting> {
    let channels = || interface.inputs.iter().chain(&interface.outputs);
    for (index, section) in sections.iter().enumerate() {
        let (key, count) =
            (format!("words.{index}"), channels().filter(|it| is_named(it, &section.of)).count());
        if count == 0 {
            let names = channels().map(|channel| &channel.name);
            return Err(BadSetting::unknown(
                format!("{key}.of"),
                "input or output",
                &section.of,
                names,
            ));
        }
        let cause = format!(
            "`{}` stands for {count} inputs or outputs, and they cannot share a name",
            section.of
        );
        require(count == 1 || section.name.is_none(), format!("{key}.name"), cause)?;
        require(
            !section.is_numeric() || section.symbols.is_none(),
            &key,
            "a word with `symbols` has no `scale`, `step` or `cyclic`",
        )?;
    }
    let words = |channels: &[Channel]| {
        channels.iter().map(|it| word(it, sections, steps)).collect::<Result<_, _>>()
    };
    let vocabulary =
        Vocabulary { inputs: words(&interface.inputs)?, outputs: words(&interface.outputs)? };
    vocabulary.check().map(|()| vocabulary).map_err(|bad| BadSetting::new("words", bad.cause))
}

/// The indices of the `channels` that the `names` at `key` stand for, by their own names or by any `words`.
pub(crate) fn find_words(
    key: &str,
    names: Option<&[String]>,
    words: &[Word],
    channels: &[Channel],
) -> Result<Vec<usize>, BadSetting> {
    let Some(names) = names else { return Ok((0..channels.len()).collect()) };
    let word = |at: usize| words.get(at).map_or(&channels[at].name, |word| &word.name);
    let mut indices = Vec::new();
    for name in names {
        let before = indices.len();
        indices.extend(
            (0..channels.len()).filter(|&at| word(at) == name || is_named(&channels[at], name)),
        );
        if indices.len() == before {
            return Err(BadSetting::unknown(key, "name", name, (0..channels.len()).map(word)));
        }
    }
    indices.sort_unstable();
    indices.dedup();
    Ok(indices)
}
