//! The ways to write a number in a name: 2, 2nd, II, two and second.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const CARDINALS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                         sixteen seventeen eighteen nineteen twenty";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth \
                        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth";
const ROMAN_UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
/// Past this, names hardly use Roman numerals, and their letters spell ordinary words.
const MAX_ROMAN: usize = 39;
const MAX_ORDINAL: usize = 999;

/// A number written in digits, with an ending such as `e` or `nd` or without, or as a Roman numeral.
pub fn numeral(word: &str) -> Option<usize> {
    let digits = word.trim_end_matches(char::is_alphabetic);
    let in_digits = digits.parse().ok().filter(|_| word[digits.len()..].chars().count() <= 3);
    let in_letters = || {
        let units = word.trim_start_matches('x');
        let value = 10 * (word.len() - units.len()) + ROMAN_UNITS.iter().position(|&roman| roman == units)?;
        (value <= MAX_ROMAN).then_some(value)
    };
    in_digits.or_else(in_letters).filter(|value| (1..=MAX_ORDINAL).contains(value))
}

/// The number that an English word such as `two` or `second` stands for.
pub fn number_word(word: &str) -> Option<usize> {
    static ALL: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| [CARDINALS, ORDINALS].iter().flat_map(|words| words.split(' ').zip(1..)).collect());
    ALL.get(word).copied()
}

/// Every way to write `number`, which is above 0, in English.
pub fn number_forms(number: usize) -> impl Iterator<Item = String> {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    let roman = (number <= MAX_ROMAN).then(|| "x".repeat(number / 10) + ROMAN_UNITS[number % 10]);
    let words = [CARDINALS, ORDINALS].into_iter().filter_map(move |words| words.split(' ').nth(number - 1));
    [number.to_string(), format!("{number}{ending}")].into_iter().chain(roman).chain(words.map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_back() {
        assert_eq!(number_forms(12).collect::<Vec<_>>(), ["12", "12th", "xii", "twelve", "twelfth"]);
        for number in 1..=MAX_ORDINAL {
            assert!(number_forms(number).all(|form| numeral(&form).or(number_word(&form)) == Some(number)));
        }
        assert_eq!([numeral("19ème"), numeral("1984"), numeral("mix"), numeral("")], [Some(19), None, None, None]);
    }
}
