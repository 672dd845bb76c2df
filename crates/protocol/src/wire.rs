//! Messages as they cross: in Postcard's format, which is far quicker than a tree of JavaScript objects. It names no
//! fields, so both ends must be of one build, and nothing that is stored may use it.

use crate::{Response, WorkerMessage};

macro_rules! crossing {
    ($($message:ty),*) => {$(
        impl $message {
            /// The bytes to post.
            pub fn to_bytes(&self) -> Vec<u8> {
                postcard::to_vec(self).unwrap_or_default()
            }

            /// The message in some bytes, if there is one.
            pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
                postcard::from_bytes(bytes).ok()
            }
        }
    )*};
}

crossing!(WorkerMessage, Response);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Change, Query, Request, RequestEnvelope, View};

    #[test]
    fn messages_survive_and_nonsense_does_not() {
        let order = WorkerMessage::Request(RequestEnvelope {
            changes: vec![Change::Load("é".into())],
            request: Request::View(Query::default()),
        });
        assert_eq!(WorkerMessage::from_bytes(&order.to_bytes()), Some(order));
        let answer = Response::View(Box::new(View::default().since(None)));
        let bytes = answer.to_bytes();
        assert_eq!(Response::from_bytes(&bytes), Some(answer));
        assert_eq!([Response::from_bytes(&bytes[..bytes.len() - 1]), Response::from_bytes(&[])], [None, None]);
    }
}
