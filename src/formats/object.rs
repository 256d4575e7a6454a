//! An answer as a JSON object: the user's own fields, and then ours.

use serde::Serialize;

use super::Record;

/// A JSON record that is being written. Its fields are first only named, so that they can replace the user's.
pub struct Object<'a> {
    pub(super) record: &'a Record,
    pub(super) names: Vec<&'static str>,
    pub(super) out: Option<&'a mut Vec<u8>>,
}

impl Object<'_> {
    pub(super) fn field(&mut self, name: &'static str, write: impl FnOnce(&mut Vec<u8>)) {
        let Some(out) = &mut self.out else { return self.names.push(name) };
        write_key(name, out);
        write(out);
    }

    /// The `usual` name for a field by keyword, unless the user has a text or a list under it.
    pub(super) fn free_name(&self, usual: &'static str, other: &'static str) -> &'static str {
        let is_users = self.record.fields.get(usual).is_some_and(|value| value.get().starts_with(['"', '[']));
        if is_users { other } else { usual }
    }

    /// A field with a value for each keyword, or for the first mention with each text.
    pub(super) fn by_keyword<T>(
        &mut self,
        name: &'static str,
        keywords: &[&str],
        all: &[T],
        write: impl Fn(&T, &mut Vec<u8>),
    ) {
        self.field(name, |out| {
            out.push(b'{');
            let mut seen = rustc_hash::FxHashSet::default();
            for (keyword, finding) in keywords.iter().zip(all).filter(|(keyword, _)| seen.insert(*keyword)) {
                write_key(keyword, out);
                write(finding, out);
            }
            out.push(b'}');
        });
    }
}

pub fn write_key(name: &str, out: &mut Vec<u8>) {
    out.extend((out.last() != Some(&b'{')).then_some(b','));
    write_json(name, out);
    out.push(b':');
}

pub fn write_json(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    let _ = serde_json::to_writer(out, value);
}
