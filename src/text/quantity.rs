//! Comparing numbers and dates by their values, however they are written.

use smallvec::SmallVec;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Two measurements of one thing may differ by this share.
const TOLERANCE: f64 = 0.2;
const YEARS: std::ops::Range<f64> = 1000.0..2200.0;

/// A spreadsheet may save a date as its serial number, which has five digits from 1927 on, and is below 80,000 until 2118.
const SERIALS: std::ops::Range<u32> = 10_000..80_000;

/// The comparison level of two values, after Fellegi and Sunter. A missing value has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Different,
    Close,
    Equal,
}

/// What a text may mean. `1.234` may be two numbers, and `03/04/2020` two dates.
pub enum Quantity {
    Number(SmallVec<f64, 2>),
    /// Year, month and day.
    Date(SmallVec<[u32; 3], 2>),
}

impl Quantity {
    pub fn of(text: &str) -> Option<Self> {
        let text = text.trim();
        text.contains(|c: char| c.is_ascii_digit()).then(|| Self::date(text).or_else(|| Self::number(text)))?
    }

    /// The date that lies `text` days after 1899-12-30.
    pub fn parse_serial_date(text: &str) -> Option<Self> {
        // Counting from March of the year 0 puts the leap day at the end of a year.
        let days = text.trim().parse().ok().filter(|serial| SERIALS.contains(serial))? + 693_899;
        let get_start = |year: u32| 365 * year + year / 4 - year / 100 + year / 400;
        let year = (days / 366..).find(|&year| get_start(year + 1) > days)?;
        let day = days - get_start(year);
        let month = (5 * day + 2) / 153;
        let date = [year + u32::from(month >= 10), (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1];
        Some(Self::Date(SmallVec::from([date])))
    }

    /// `None` if they are of different kinds.
    pub fn compare(&self, other: &Self) -> Option<Level> {
        let by_parts = |a: &[u32; 3], b: &[u32; 3]| match (0..3).filter(|&part| a[part] != b[part]).count() {
            0 => Level::Equal,
            1 if a[0].abs_diff(b[0]) <= 2 => Level::Close,
            _ if *a == [b[0], b[2], b[1]] => Level::Close,
            _ => Level::Different,
        };
        let by_ratio = |a: f64, b: f64| {
            let is_year = |number: f64| YEARS.contains(&number) && number.fract() == 0.0;
            let tolerance = if is_year(a) && is_year(b) { 1.0 } else { TOLERANCE * a.abs().max(b.abs()) };
            if a == b {
                Level::Equal
            } else if (a - b).abs() <= tolerance {
                Level::Close
            } else {
                Level::Different
            }
        };
        match (self, other) {
            (Self::Date(own), Self::Date(others)) => {
                own.iter().flat_map(|a| others.iter().map(move |b| by_parts(a, b))).max()
            }
            (Self::Date(dates), Self::Number(numbers)) | (Self::Number(numbers), Self::Date(dates)) => {
                let year = numbers.iter().find(|&year| (100.0..YEARS.end).contains(year) && year.fract() == 0.0)?;
                dates.iter().map(|date| by_parts(&[date[0], 0, 0], &[*year as u32, 0, 0])).max()
            }
            (Self::Number(own), Self::Number(others)) => {
                own.iter().flat_map(|&a| others.iter().map(move |&b| by_ratio(a, b))).max()
            }
        }
    }

    pub fn is_date(&self) -> bool {
        match self {
            Self::Date(_) => true,
            Self::Number(numbers) => matches!(numbers[..], [a, b] if a == b && a.fract() == 0.0 && YEARS.contains(&a)),
        }
    }

    fn number(text: &str) -> Option<Self> {
        let bare = text.replace(|c: char| c.is_whitespace() || "'’$€£¥%".contains(c), "");
        let with = |group: char, decimal: char| {
            let whole = bare.split(decimal).next()?;
            let is_grouped = whole.split(group).skip(1).all(|digits| digits.len() == 3);
            bare.replace(group, "")
                .replace(decimal, ".")
                .parse::<f64>()
                .ok()
                .filter(|number| is_grouped && number.is_finite())
        };
        let readings: SmallVec<f64, 2> = with(',', '.').into_iter().chain(with('.', ',')).collect();
        (!readings.is_empty()).then_some(Self::Number(readings))
    }

    fn date(text: &str) -> Option<Self> {
        // A time of day after it says nothing here.
        let day =
            text.split_once(':').map_or(text, |(before, _)| before.trim_end_matches(|c: char| c.is_ascii_digit()));
        let parts = day.trim_end_matches(['T', 'Z']).split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty());
        let [first, second, third] = parts.collect::<SmallVec<&str, 3>>().into_inner().ok()?;
        let month =
            |word: &str| (1..).zip(MONTHS).find(|month| word.to_lowercase().starts_with(month.1)).map(|month| month.0);
        let number = |digits: &str| digits.trim_end_matches(char::is_alphabetic).parse::<u32>().ok();
        let mut dates: SmallVec<[u32; 3], 2> = match (month(first), month(second)) {
            _ if first.len() == 4 && month(first).is_none() => {
                SmallVec::from([[number(first)?, number(second)?, number(third)?]])
            }
            _ if third.len() != 4 => return None,
            (Some(month), _) => SmallVec::from([[number(third)?, month, number(second)?]]),
            (_, Some(month)) => SmallVec::from([[number(third)?, month, number(first)?]]),
            _ => SmallVec::from([
                [number(third)?, number(second)?, number(first)?],
                [number(third)?, number(first)?, number(second)?],
            ]),
        };
        dates.retain(|date| (1..=12).contains(&date[1]) && (1..=31).contains(&date[2]));
        (!dates.is_empty()).then_some(Self::Date(dates))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_dates_agree_by_value() {
        let agrees = |a, b| Quantity::of(a).unwrap().compare(&Quantity::of(b).unwrap());
        let same = [
            ("1,234.50", "1234,5"),
            ("1.234", "1234"),
            ("007", "7.0"),
            ("1879-03-14", "14.3.1879"),
            ("1879", "March 14, 1879"),
        ];
        for (a, b) in same.into_iter().chain([("1879-03-14T10:00:00", "3/14/1879"), ("14 March 1879", "1879-03-14")]) {
            assert_eq!(agrees(a, b), Some(Level::Equal), "{a} {b}");
        }
        assert_eq!(
            [agrees("1990", "1995"), agrees("1879-03-14", "15.03.1879"), agrees("3500000", "3600000")],
            [Level::Different, Level::Close, Level::Close].map(Some)
        );
        for (serial, date) in [("26035", "1971-04-12"), ("36585", "29 Feb 2000"), ("21186", "1958-01-01")] {
            let level = Quantity::parse_serial_date(serial).unwrap().compare(&Quantity::of(date).unwrap());
            assert_eq!(level, Some(Level::Equal), "{serial}");
        }
        assert!(Quantity::of("A7").is_none() && Quantity::of("inf").is_none());
    }
}
