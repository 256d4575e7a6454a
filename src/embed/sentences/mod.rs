//! A multilingual sentence encoder, which relation models are built on.

mod bert;
#[cfg(feature = "encoder")]
mod files;
#[cfg(feature = "encoder")]
mod import;
mod kernels;
mod layer;
mod tokenizer;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use bert::Bert;

#[cfg(feature = "encoder")]
pub use import::ImportedModel;
pub use kernels::{Affine, Standard, softmax_rows};
pub use layer::{Layer, Tape};

use crate::home::{Bundle, Home, Part};
use crate::{Error, Result, contain};

/// The model that `xel add-encoder` installs unless told otherwise. It covers about 50 languages.
pub const DEFAULT_ENCODER: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/// What is known of a home's encoder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EncoderSummary {
    /// Its name on Hugging Face, or that of its folder.
    pub model: String,
}

pub struct Encoder {
    pub summary: EncoderSummary,
    bundle: Bundle,
    /// Loading takes a while, and many a query does without it.
    model: OnceLock<Result<Bert, String>>,
}

impl Encoder {
    pub fn open(home: &Home) -> Result<Option<Self>> {
        if home.has(Part::Encoder) && !cfg!(feature = "encoder") {
            return Err(Error::home(
                home.path(),
                "it has a sentence encoder",
                "compile xel with its `encoder` feature",
            ));
        }
        let open = |bundle: Bundle| Ok(Self { summary: bundle.json("summary")?, bundle, model: OnceLock::new() });
        home.bundle(Part::Encoder)?.map(open).transpose()
    }

    /// Fails, blaming the `model` that it was imported from, if the encoder does not run.
    #[cfg(feature = "encoder")]
    pub fn try_out(&self, model: &str) -> Result<()> {
        let ran = contain(|| self.run(|bert| bert.embed(&["a"]))).flatten();
        let blame =
            |cause| Error::input(model.as_ref(), None, format!("the model does not run: {cause}"), files::MODEL_FORM);
        ran.map(drop).map_err(blame)
    }

    /// A unit vector for each text, exactly as it is written.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.run(|bert| bert.embed(texts)).map_err(|cause| self.fault(cause))
    }

    pub fn model(&self) -> Result<&Bert> {
        self.run(Ok).map_err(|cause| self.fault(cause))
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::damaged(self.bundle.path(), cause)
    }

    fn run<'a, T>(&'a self, work: impl FnOnce(&'a Bert) -> bert::Result<T>) -> Result<T, String> {
        let model = self.model.get_or_init(|| Bert::load(&self.bundle).map_err(|error| error.to_string()));
        work(model.as_ref()?).map_err(|error| error.to_string())
    }
}
