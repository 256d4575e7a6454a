//! The kinds of a table's columns, which select how their values are compared.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::text::{Quantity, squash};

/// What the values of a property are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    /// A number or code that one entity has, such as a registration or phone number
    Identifier,
    /// A number or code that entities share, such as a postcode
    Code,
    /// A date or a year
    Date,
    /// A number that may be a little off, such as a price
    Measurement,
    /// One of a set of names, such as a country
    Category,
    /// Free text, such as an address
    Text,
    /// Several categories, separated by |
    List,
}

impl ColumnKind {
    /// `values` are a sample of a property's values, none of them empty.
    pub(crate) fn infer(values: &[&str]) -> Self {
        let share = |test: &dyn Fn(&str) -> bool| {
            values.iter().filter(|value| test(value)).count() as f32 / values.len().max(1) as f32
        };
        let distinct_share = values.iter().collect::<FxHashSet<_>>().len() as f32 / values.len().max(1) as f32;
        let is_digits = |value: &str| value.bytes().all(|byte| byte.is_ascii_digit());
        let mut lengths: Vec<usize> = values.iter().map(|value| value.len()).collect();
        lengths.sort_unstable();
        let median_length = lengths.get(lengths.len() / 2).copied().unwrap_or(0);
        // Measurements vary in magnitude, and have no leading zeros.
        let is_fixed_width =
            median_length >= 4 && share(&|value| value.len() == median_length && is_digits(value)) > 0.8;
        let is_padded = share(&|value| value.len() > 1 && value.starts_with('0') && is_digits(value)) > 0.01;
        let is_coded =
            |value: &str| 5 * value.matches(|c: char| c.is_ascii_digit()).count() >= 2 * squash(value).len().max(1);
        if share(&|value| value.contains('|')) > 0.05 {
            Self::List
        } else if share(&|value| Quantity::of(value).is_some_and(|quantity| quantity.is_date())) > 0.8 {
            Self::Date
        } else if share(&|value| Quantity::of(value).is_some()) > 0.9 && !is_fixed_width && !is_padded {
            Self::Measurement
        } else if share(&is_coded) > 0.7 {
            if distinct_share > 0.8 && median_length > 6 { Self::Identifier } else { Self::Code }
        } else if distinct_share > 0.5 && share(&|value| value.matches(' ').count() >= 2) > 0.5 {
            Self::Text
        } else {
            Self::Category
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ColumnKind::{self, *};

    #[test]
    fn each_kind_is_told_from_its_values() {
        let cases = [
            (Identifier, "604118237;71800254;DE 811 569 869;04412907"),
            (Code, "10115;80331;10115;20095"),
            (Date, "1970-02-03;1984;4 May 1990"),
            (Measurement, "12.5;1,200;30;8000000"),
            (Category, "Spain;ES;United States"),
            (Text, "12 High Street;4 Mill Lane West;9 Elm Road"),
            (List, "red|blue;green"),
        ];
        cases
            .iter()
            .for_each(|(kind, values)| assert_eq!(ColumnKind::infer(&values.split(';').collect::<Vec<_>>()), *kind));
    }
}
