//! The page's one way to talk to a worker: [`WorkerClient`] queues and routes, and `web` is its browser transport.

mod client;
#[cfg(test)]
mod tests;
mod web;

pub use self::client::{Build, ClientEvent, WorkerClient, WorkerOutput};
pub use self::web::create_spawner;
