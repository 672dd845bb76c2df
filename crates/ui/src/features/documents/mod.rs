//! Documents: opening links, examples and stored documents, and the list of them.

mod examples;
mod list;
mod opening;
mod state;

pub use self::examples::{EXAMPLE_GROUPS, EXAMPLES, get_first_example};
pub use self::list::DocumentList;
pub use self::opening::{Target, format_attempt_prefix};
pub use self::state::{DocumentAction, Documents, create_playground, create_previous_notice, listen};
