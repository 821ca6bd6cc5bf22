//! The levels, by what follows `-O`.

use clave_db::Level;

const LEVELS: [(&str, Level); 6] = [
    ("0", Level::O0),
    ("1", Level::O1),
    ("2", Level::O2),
    ("3", Level::O3),
    ("s", Level::Os),
    ("z", Level::Oz),
];

pub fn parse(name: &str) -> Result<Level, &'static str> {
    let row = LEVELS.iter().find(|row| row.0 == name);
    row.map(|row| row.1).ok_or("the levels are -O0, -O1, -O2, -O3, -Os and -Oz")
}

/// For `#[serde(with)]`.
pub mod by_name {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::{LEVELS, Level};

    pub fn serialize<S: Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(LEVELS.iter().find(|row| row.1 == *level).map_or("", |row| row.0))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Level, D::Error> {
        super::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
