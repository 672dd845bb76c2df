//! How views and callbacks send actions. A message is routed by its action's type, so no module lists them all.

use std::any::Any;

use yew::{Callback, MouseEvent};

/// The action type of a feature, or of the shell.
pub trait Action: Any {}

/// An action of any type.
pub struct Message(Box<dyn Any>);

impl<A: Action> From<A> for Message {
    fn from(action: A) -> Self {
        Self(Box::new(action))
    }
}

impl Message {
    /// Returns the action if its type is `A`, and otherwise the message.
    pub fn downcast<A: Action>(self) -> Result<A, Self> {
        self.0.downcast().map(|action| *action).map_err(Self)
    }

    /// Returns the action if its type is `A`.
    pub fn downcast_ref<A: Action>(&self) -> Option<&A> {
        self.0.downcast_ref()
    }
}

/// Puts messages into the root component's queue.
#[derive(Clone, PartialEq)]
pub struct Sender(pub Callback<Message>);

impl Sender {
    /// Sends `action`.
    pub fn emit(&self, action: impl Into<Message>) {
        self.0.emit(action.into());
    }

    /// Returns a click handler that sends the result of `create_action`.
    pub fn on<A: Into<Message>>(&self, create_action: impl Fn() -> A + 'static) -> Callback<MouseEvent> {
        self.with(move |_| create_action())
    }

    /// Returns a callback that converts its argument to an action, and sends that.
    pub fn with<E: 'static, A: Into<Message>>(&self, create_action: impl Fn(E) -> A + 'static) -> Callback<E> {
        self.0.reform(move |event| create_action(event).into())
    }
}
