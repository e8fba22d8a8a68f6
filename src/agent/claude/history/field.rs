//! JSON values that are decoded only when they are needed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A value of any type, or none. One of an unexpected type reads as empty, and the rest of its line is still used.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn is_true(self) -> bool {
        self.json() == "true"
    }

    /// A whole number, which a gateway may also write as `12.0` or `"12"`. Zero for any other value.
    pub fn count(self) -> u64 {
        let digits = self.json().trim_matches('"');
        digits.parse().unwrap_or_else(|_| digits.parse::<f64>().map_or(0, |number| number as u64))
    }

    /// The string, or nothing for any other value.
    pub fn text(self) -> Cow<'a, str> {
        match self.json().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => "".into(),
            Some(plain) if !plain.contains('\\') => plain.into(),
            Some(_) => {
                let text = serde_json::Deserializer::from_str(self.json()).deserialize_bytes(LossyString);
                text.unwrap_or_default().into()
            }
        }
    }

    /// A member of this object.
    pub fn member(self, key: &str) -> Field<'a> {
        let members: Option<BTreeMap<Cow<str>, Field>> = self.get();
        members.and_then(|members| members.get(key).copied()).unwrap_or_default()
    }
}

/// Decodes a string as bytes, because JavaScript writes half of a surrogate pair when it cuts a string.
struct LossyString;

impl Visitor<'_> for LossyString {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}
