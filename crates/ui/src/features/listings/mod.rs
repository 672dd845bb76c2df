//! The aligned listings of the two steps.

mod rows;
mod state;
mod toolbar;

pub use self::rows::render_listing;
pub use self::state::{ListingAction, Listings};
pub use self::toolbar::render_toolbar;
