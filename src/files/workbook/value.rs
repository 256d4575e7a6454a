//! A cell's value as its user sees it, without the rounding of its number format.

use calamine::{Data, ExcelDateTime};
use ssfmt::{FormatOptions, NumberFormat};

use super::details::Typed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub typed: Option<Typed>,
}

impl Value {
    pub fn from_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), typed: None }
    }

    /// `displayed` is the text that the cell's number format gives.
    pub fn from_number(number: f64, displayed: Option<&str>) -> Self {
        if let Some(text) = displayed.map(str::trim).filter(|text| is_identifier(number, text)) {
            return Self { text: text.to_owned(), typed: Some(Typed::Identifier { number, text: text.to_owned() }) };
        }
        // Spreadsheets display 15 significant digits, so the sum of 0.1 and 0.2 is 0.3.
        let rounded = if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
        Self { text: rounded.to_string(), typed: number.is_finite().then_some(Typed::Number(number)) }
    }

    pub fn from_formatted_number(number: f64, format: Option<&NumberFormat>) -> Self {
        let displayed = format.and_then(|format| format.try_format(number, &FormatOptions::default()).ok());
        Self::from_number(number, displayed.as_deref())
    }

    pub fn from_truth(truth: bool) -> Self {
        Self { text: truth.to_string().to_uppercase(), typed: Some(Typed::Truth(truth)) }
    }

    pub fn from_iso_date(iso: &str) -> Self {
        let iso = iso.strip_suffix("T00:00:00").unwrap_or(iso);
        Self { text: iso.to_owned(), typed: Some(Typed::Date(iso.to_owned())) }
    }

    pub fn from_days(days: f64) -> Self {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        let text = format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        Self { text, typed: Some(Typed::Duration(days)) }
    }

    pub fn from_serial_date(date: ExcelDateTime) -> Self {
        if date.is_duration() || date.as_f64() < 1.0 {
            return Self::from_days(date.as_f64());
        }
        let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
        Self::from_iso_date(&format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"))
    }

    pub fn from_data(data: Data, format: Option<&NumberFormat>) -> Self {
        match data {
            Data::Int(number) => Self::from_formatted_number(number as f64, format),
            Data::Float(number) => Self::from_formatted_number(number, format),
            Data::Bool(truth) => Self::from_truth(truth),
            Data::DateTime(date) => Self::from_serial_date(date),
            Data::DateTimeIso(iso) => Self::from_iso_date(&iso),
            Data::String(text) => Self::from_text(text),
            other => Self::from_text(other.to_string()),
        }
    }
}

/// `None` for a `code` that displays numbers unchanged, or that is invalid.
pub fn parse_number_format(code: &str) -> Option<NumberFormat> {
    Some(code).filter(|code| !code.eq_ignore_ascii_case("general")).and_then(|code| NumberFormat::parse(code).ok())
}

/// Whether `displayed` has all digits of `number`, with leading zeros, a prefix or hyphens. A quantity such as $1,200 does not.
fn is_identifier(number: f64, displayed: &str) -> bool {
    let digits: String = displayed.chars().filter(char::is_ascii_digit).collect();
    let is_padded = displayed.starts_with('0') && displayed[1..].starts_with(|c: char| c.is_ascii_digit());
    let before_last_digit = displayed.trim_end_matches(|c: char| !c.is_ascii_digit());
    let has_pattern = before_last_digit.contains(|c: char| c.is_alphabetic() || c == '-' || c == ')');
    let is_decorated = (digits.starts_with('0') && number != 0.0) || (has_pattern && !displayed.contains([',', '.']));
    (is_padded && displayed.parse() == Ok(number)) || (is_decorated && digits.parse() == Ok(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formats_that_lose_no_digit_and_make_an_identifier_apply() {
        for (number, code, expected) in [
            (2134.0, "00000", "02134"),
            (0.0, "000", "000"),
            (12.5, "000.00", "012.50"),
            (12.555, "000.00", "12.555"),
            (78_051_120.0, "000-00-0000", "078-05-1120"),
            (1042.0, "\"ID-\"0", "ID-1042"),
            (2_125_551_234.0, "(000) 000-0000", "(212) 555-1234"),
            (1200.0, "#,##0", "1200"),
            (1200.0, "$#,##0.00", "1200"),
            (-5.0, "0", "-5"),
            (0.0, "0.00", "0"),
            (0.123, "0%", "0.123"),
            (0.1 + 0.2, "General", "0.3"),
        ] {
            assert_eq!(
                Value::from_formatted_number(number, parse_number_format(code).as_ref()).text,
                expected,
                "{code}"
            );
        }
    }
}
