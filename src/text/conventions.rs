//! What people write by convention around names, or in their place.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::ascii;
use super::scripts::han::is_han;

/// Abbreviated, as the index spells them, without dots.
const LEGAL_FORMS: &str = include_str!("tables/legal_forms.txt");
/// A shorter skeleton could equal that of a name by chance.
const MIN_SKELETON_BYTES: usize = 9;
const LONG_LEGAL_FORMS: &str = include_str!("tables/long_legal_forms.txt");

/// What spreadsheets, databases and statistics programs write for no value, and what people abbreviate it to.
const MISSING_VALUES: &str = "null nil none nan nat na n/a n.a. n.a <na> \\n undefined unknown missing empty blank tbd tba \
    tbc t.b.d. k.a. k.a ka n.v. n.n. n.d. n/d nd n/c n.c. s/n s/d s.o. n.v.t. nvt b.d. н/д б/н";

/// Whether a word says what kind of company has the name.
pub fn is_legal_form(spelt: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| LEGAL_FORMS.split_whitespace().collect());
    ALL.contains(spelt)
}

/// The letters of a text on which its transliterations agree.
pub(super) fn to_skeleton(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric() && !matches!(c, 'a' | 'e' | 'i' | 'o' | 'u' | 'y' | 'j' | 'h'))
}

/// Whether a [skeleton](to_skeleton) is that of a legal form that is written out.
pub(super) fn is_long_legal_form(skeleton: &str) -> bool {
    static ALL: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let spell = |form: &'static str| if form.starts_with(is_han) { form.into() } else { ascii(form) };
        LONG_LEGAL_FORMS.lines().map(|form| to_skeleton(&spell(form).to_lowercase()).collect()).collect()
    });
    skeleton.len() >= MIN_SKELETON_BYTES && ALL.contains(skeleton)
}

/// Whether a normalised text stands for no value: it is only signs, a spreadsheet's error, or a usual marker.
pub fn is_placeholder(text: &str) -> bool {
    let is_error = text.starts_with('#') && (text.ends_with(['!', '?']) || text.contains('/') || text == "#nv");
    let bare = text.trim_matches(['(', ')', '[', ']']).replace(' ', "");
    is_error || !text.contains(char::is_alphanumeric) || MISSING_VALUES.split(' ').any(|marker| marker == bare)
}

/// A name without the marks that point to a footnote, as in `Kosovo*` and `France[2]`, and without emoji after it.
pub fn without_marks(mut name: &str) -> &str {
    let is_mark = |c: char| matches!(c, ' ' | '*' | '†' | '‡' | '\u{2700}'..='\u{27bf}' | '\u{fe0f}' | '\u{fffd}' | '\u{1f000}'..='\u{1faff}');
    let is_note = |note: &str| {
        (1..=3).contains(&note.len()) && (note.len() == 1 || note.bytes().all(|byte| byte.is_ascii_digit()))
    };
    loop {
        name = name.trim_end_matches(is_mark);
        match name.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
            Some((rest, note)) if is_note(note) => name = rest,
            _ => return name,
        }
    }
}
