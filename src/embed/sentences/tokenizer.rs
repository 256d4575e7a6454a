//! The encoder's own way to cut text into numbered pieces. It alone needs the `encoder` feature to run a stored encoder.

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[cfg(feature = "encoder")]
pub struct Tokenizer {
    tokenizer: tokenizers::Tokenizer,
    max_length: usize,
}

#[cfg(feature = "encoder")]
impl Tokenizer {
    pub fn new(json: &[u8], max_length: usize) -> Result<Self> {
        Ok(Self { tokenizer: tokenizers::from_bytes(json)?, max_length })
    }

    /// A whole text gets the pieces that mark its start and end.
    pub fn encode(&self, text: &str, is_whole: bool) -> Result<Vec<u32>> {
        let (mut options, mut truncation) =
            (tokenizers::EncodeOptions::default(), tokenizers::TruncationParams::default());
        truncation.max_length = self.max_length;
        (options.add_special_tokens, options.padding, options.truncation) =
            (is_whole, tokenizers::Override::Off, truncation.into());
        Ok(self.tokenizer.encode(text, &options).wait()?.iter().flat_map(|encoding| encoding.ids()).copied().collect())
    }
}

#[cfg(not(feature = "encoder"))]
pub enum Tokenizer {}

#[cfg(not(feature = "encoder"))]
impl Tokenizer {
    pub fn new(_: &[u8], _: usize) -> Result<Self> {
        Err("xel was compiled without its `encoder` feature".into())
    }

    pub fn encode(&self, _: &str, _: bool) -> Result<Vec<u32>> {
        match *self {}
    }
}
