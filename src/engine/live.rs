//! An engine that follows its home.

use std::sync::{Arc, Mutex, PoisonError};

use crate::engine::{Engine, Models};
use crate::home::{Home, Stamp};
use crate::{Progress, Result};

pub struct LiveEngine {
    folder: Option<std::path::PathBuf>,
    models: Models,
    current: Mutex<Current>,
    progress: Progress,
}

struct Current {
    stamp: Stamp,
    engine: Arc<Engine>,
    /// Why the published home could not be opened, so that this is said once.
    failure: Option<String>,
}

impl LiveEngine {
    pub fn new(home: Home, models: Models, progress: &Progress) -> Result<Self> {
        let engine = Arc::new(Engine::with_models(&home, models.clone())?);
        let current = Mutex::new(Current { stamp: home.stamp(), engine, failure: None });
        Ok(Self { folder: home.folder().map(Into::into), models, current, progress: progress.clone() })
    }

    /// The engine of what was last published. While that cannot be opened, the one before goes on, and each call tries again.
    pub fn get(&self) -> Arc<Engine> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier_failure = current.failure.take();
        if let Some(folder) = self.folder.as_ref().filter(|folder| Stamp::of(folder) != current.stamp) {
            match Home::open(folder)
                .and_then(|home| Ok((home.stamp(), Engine::with_models(&home, self.models.clone())?)))
            {
                Ok((stamp, engine)) => {
                    (current.stamp, current.engine) = (stamp, Arc::new(engine));
                    self.progress.notice("the home has changed, and is open again");
                }
                Err(error) => current.failure = Some(format!("warning: going on with the home as it was: {error}")),
            }
        }
        current.failure.iter().filter(|_| current.failure != earlier_failure).for_each(|new| self.progress.notice(new));
        Arc::clone(&current.engine)
    }

    /// Whether the last [`LiveEngine::get`] gave an older home than the published one.
    pub fn is_stale(&self) -> bool {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).failure.is_some()
    }
}
