//! The text of an HTML page, and the way back from places in it to places in the source.

use std::ops::Range;

use crate::Result;

#[derive(Default)]
pub struct Plain {
    pub text: String,
    /// Where each piece starts in the text, and where it is in the source.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Plain {
    #[cfg(not(feature = "html"))]
    pub fn of(_: &str) -> Result<Self> {
        Err(crate::Error::Argument("to read HTML, compile xel with its `html` feature".to_owned()))
    }

    #[cfg(feature = "html")]
    pub fn of(source: &str) -> Result<Self> {
        use html5gum::{DefaultEmitter, Token, Tokenizer};
        /// These do not part the words around them.
        const INLINE: &str = "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s small span strong sub time tt u var wbr";

        let (mut plain, mut emitter, mut is_shown) = (Self::default(), DefaultEmitter::<usize>::new_with_span(), true);
        emitter.naively_switch_states(true);
        for token in Tokenizer::new_with_emitter(source, emitter).flatten() {
            let name = match &token {
                Token::StartTag(tag) => &tag.name,
                Token::EndTag(tag) => &tag.name,
                Token::String(text) if is_shown => {
                    plain.push(source, text.span.start..text.span.end);
                    continue;
                }
                _ => continue,
            };
            let is_hidden = matches!(&name[..], b"script" | b"style" | b"noscript" | b"iframe");
            is_shown = !(is_hidden && matches!(token, Token::StartTag(_)));
            if !INLINE.split(' ').any(|inline| inline.as_bytes() == &name[..]) {
                plain.text.push_str(if &name[..] == b"br" { "\n" } else { "\n\n" });
            }
        }
        Ok(plain)
    }

    /// Each character reference becomes a piece of its own, so that the other pieces are as long as in the source.
    #[cfg(feature = "html")]
    fn push(&mut self, source: &str, mut place: Range<usize>) {
        let length = |rest: &str| match rest.strip_prefix('&') {
            Some(name) => {
                let letters = name.find(|c: char| !c.is_ascii_alphanumeric() && c != '#').unwrap_or(name.len());
                1 + letters + usize::from(name[letters..].starts_with(';'))
            }
            None => rest.find('&').unwrap_or(rest.len()),
        };
        while let Some(rest) = source.get(place.clone()).filter(|rest| !rest.is_empty()) {
            let piece = &rest[..length(rest)];
            self.pieces.push((self.text.len(), place.start..place.start + piece.len()));
            place.start += piece.len();
            if !piece.starts_with('&') {
                // A line break in HTML is a space.
                self.text.push_str(&piece.replace(['\n', '\r'], " "));
                continue;
            }
            for token in html5gum::Tokenizer::new(piece).flatten() {
                if let html5gum::Token::String(text) = token {
                    self.text.push_str(&String::from_utf8_lossy(&text));
                }
            }
        }
    }

    /// `bytes` start and end with characters of the source's text.
    pub fn in_source(&self, bytes: &Range<usize>) -> Range<usize> {
        let place = |byte: usize, is_end: bool| {
            let number = self.pieces.partition_point(|piece| piece.0 + usize::from(is_end) <= byte);
            let Some((start, source)) = self.pieces.get(number.wrapping_sub(1)) else { return 0 };
            let next = self.pieces.get(number).map_or(self.text.len(), |next| next.0);
            let length = self.text[*start..next].trim_end_matches('\n').len();
            // What is left of a reference is plain letters at its end.
            if byte == *start {
                source.start
            } else {
                source.end.saturating_sub((start + length).saturating_sub(byte)).max(source.start)
            }
        };
        place(bytes.start, false)..place(bytes.end, true)
    }
}
