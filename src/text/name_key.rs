//! The form in which two ways to write one name are equal, in any script.

use unicode_normalization::char::decompose_canonical;

use super::normalise::normalise;
use super::scripts::{arabic, han, hebrew};

/// A name's normalised words with one space between them, and without its qualifier in brackets.
/// Dots and apostrophes join their neighbours, and the signs of `C++` and `C#` stay.
pub fn name_key(name: &str) -> String {
    let name = normalise(name);
    let main = name.trim_end().strip_suffix(')').and_then(|name| name.rsplit_once('(')).map(|(main, _)| main);
    let main = main.filter(|main| main.contains(char::is_alphanumeric) && (main.ends_with(' ') || !main.is_ascii()));
    let mut key = String::with_capacity(name.len());
    for c in han::simplified(main.unwrap_or(&name)).chars() {
        let is_in_word = !key.is_empty() && !key.ends_with(' ');
        match c {
            'a'..='z' | '0'..='9' => key.push(c),
            '+' | '#' if is_in_word => key.push(c),
            '.' | '\'' | '’' => {}
            _ if han::is_name_separator(c) => {}
            _ if key.ends_with(hebrew::is_letter)
                && (hebrew::GERESH.contains(&c) || hebrew::GERSHAYIM.contains(&c)) => {}
            _ if !c.is_ascii() && c.is_numeric() && !han::is_han(c) => key.push_str(any_ascii::any_ascii_char(c)),
            _ if super::chars::is_alphanumeric_or_mark(c) => key.push(arabic::usual_letter(c)),
            _ => key.extend(is_in_word.then_some(' ')),
        }
    }
    key.truncate(key.trim_end().len());
    key
}

/// The hash of a [`name_key`] without its spaces and accents. It can grow piece by piece, and homes store it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeyHash(pub u64);

impl KeyHash {
    pub fn of(name: &str) -> Self {
        Self::default().with(&name_key(name))
    }

    pub fn with(mut self, key: &str) -> Self {
        let mut add = |c: char| {
            if !matches!(c, ' ' | '\u{300}'..='\u{36f}') {
                self.0 = (self.0.rotate_left(23) ^ u64::from(c)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        };
        key.chars().for_each(|c| decompose_canonical(c, &mut add));
        self
    }
}

/// The hashes of a name with any two neighbouring letters of a cased script in each other's places.
pub fn swapped(name: &str) -> impl Iterator<Item = KeyHash> + use<> {
    let letters: Vec<char> = name_key(name).chars().collect();
    let places = 1..if (5..60).contains(&letters.len()) { letters.len() } else { 0 };
    places.filter_map(move |at| {
        let mut changed = letters[at - 1..=at].iter().all(|c| c.is_lowercase()).then(|| letters.clone())?;
        changed.swap(at - 1, at);
        Some(KeyHash::default().with(&String::from_iter(changed)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_to_write_a_name_share_a_key_and_signs_tell_names_apart() {
        let same = [
            ("Node.js", "nodejs"),
            ("Mercury (planet)", " MERCURY"),
            ("ビル・ゲイツ", "ビルゲイツ"),
            ("東京", "东京"),
            ("القَاهِرَة", "القاهرة"),
            ("צָרְפַת", "צרפת"),
            ("۱۹۹۸", "1998"),
            ("علی", "علي"),
            ("ארה“ב", "ארה\"ב"),
            ("ג‘קרטה", "ג׳קרטה"),
        ];
        same.iter().for_each(|(a, b)| assert_eq!(name_key(a), name_key(b)));
        assert_ne!(name_key("Notepad++"), name_key("Notepad"));
        assert_eq!(name_key("(500) ?"), "500");
        assert_eq!(KeyHash::of("EOS-90D Café"), KeyHash::of("eos 90 d").with("cafe"));
    }
}
