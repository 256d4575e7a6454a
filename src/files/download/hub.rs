//! Hugging Face's hub, as its own clients find it: the endpoint, the user's token, and the local cache.

use std::path::PathBuf;

fn endpoint() -> String {
    variable("HF_ENDPOINT").map_or("https://huggingface.co".to_owned(), |url| url.trim_end_matches('/').to_owned())
}

fn home() -> Option<PathBuf> {
    let cache = || variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(cache()?.join("huggingface")))
}

/// Where a model's files are.
pub fn url(model: &str) -> String {
    format!("{}/{model}/resolve/main", endpoint())
}

/// The user's token, if `url` is the hub's. No other host may see it.
pub fn token_for(url: &str) -> Option<String> {
    url.strip_prefix(&endpoint()).filter(|path| path.starts_with('/') && path.contains("/resolve/"))?;
    let token = variable("HF_TOKEN").or_else(|| std::fs::read_to_string(home()?.join("token")).ok())?;
    Some(token.trim().to_owned())
}

/// The folder of a model that sentence-transformers has already downloaded.
pub fn cached(model: &str) -> Option<PathBuf> {
    let cache = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(home()?.join("hub")))?;
    let folder = cache.join(format!("models--{}", model.replace('/', "--")));
    let folder = folder.join("snapshots").join(std::fs::read_to_string(folder.join("refs/main")).ok()?.trim());
    // Other programs fetch only some of the files, and the pooling would then be a guess.
    ["model.safetensors", "tokenizer.json", "config.json", "modules.json"]
        .iter()
        .all(|file| folder.join(file).is_file())
        .then_some(folder)
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
