//! Rules of the Devanagari script.

const NUKTA: char = '\u{93c}';
const ANUSVARA: &str = "\u{902}";
const CANDRABINDU: char = '\u{901}';
/// The nasal consonants with a virama, each with the consonants before which an anusvara stands for it.
const NASALS: [(&str, &str); 2] = [("म्", "पफबभ"), ("न्", "तथदधटडस")];

/// The other usual spellings of a `word`. They have no nukta, and write each nasal as an anusvara or as a consonant.
pub fn list_spellings(word: &str) -> impl Iterator<Item = String> {
    let respell = |has_anusvara: bool| {
        let pairs = NASALS.iter().flat_map(|(nasal, following)| following.chars().map(move |next| (nasal, next)));
        pairs.fold(word.replace(NUKTA, "").replace(CANDRABINDU, ANUSVARA), |word, (nasal, next)| {
            let [short, long] = [ANUSVARA, nasal].map(|start| format!("{start}{next}"));
            if has_anusvara { word.replace(&long, &short) } else { word.replace(&short, &long) }
        })
    };
    let may_vary = word.contains([NUKTA, CANDRABINDU])
        || word.contains(ANUSVARA)
        || NASALS.iter().any(|nasal| word.contains(nasal.0));
    may_vary.then(|| [true, false].map(respell)).into_iter().flatten()
}
