//! The one door for queries: typed requests in, typed answers out. Nothing outside reaches through it to a stage.

mod batches;
mod distant;
mod entities;
mod info;
mod live;
mod models;
mod queries;
mod request;
mod tables;
mod task;

pub use distant::{RelationGold, relation_gold};
pub use info::Info;
pub use live::LiveEngine;
pub use models::Models;
pub use queries::Engine;
pub use request::{RequestOptions, pairs_of};
pub use task::Task;
