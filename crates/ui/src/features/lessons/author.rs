//! The form in which a teacher makes an exercise of the IR and the passes on screen.

use phiddle_protocol::{Request, Response};
use yew::prelude::*;

use super::action::LessonAction;
use super::frame::Frame;
use crate::dom;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::storage::local;
use crate::widgets::prose;

const NOTES: &str = "# My exercise\n\nSay here what is to be done.\n\n### Hint\n\nEach such heading starts a hint.\n";
const GOALS: [(&str, &str); 11] = [
    ("refines", "Does what the starting IR does"),
    ("returns @f(1, 2) = 3", "Gives this result"),
    ("no alloca", "Or any other opcode"),
    ("at most 5 instructions", "Or `at least`; also `blocks`, or an opcode"),
    ("no load in loops", "Any count; or `in loop %header`"),
    ("abi i1", "Or `pnacl`"),
    ("monotonic", "Or `independent`: of the accesses in loops"),
    ("jumps @f(9) <= 10", "Falls through this well"),
    ("threads pass", "No interleaving fails"),
    ("output: no alloca", "Any goal, judged after the student's passes"),
    (
        "predict phi %v",
        "A question, as the only goal. Or `dominated`, `loop` or `live-in` and a block; `removed`; `hoisted`",
    ),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
}

/// A field's text and what changes it. The text is stored, so that it outlives a preview and a reload.
#[hook]
fn use_field(key: &'static str, default: &'static str) -> (String, Callback<String>) {
    let text = use_state(|| local::get(key).unwrap_or_else(|| default.to_owned()));
    let setter = text.setter();
    let change = move |text: String| {
        local::set(key, &text);
        setter.set(text);
    };
    ((*text).clone(), change.into())
}

#[component]
pub fn AuthorPanel(props: &Props) -> Html {
    let (notes, set_notes) = use_field("phiddle.exercise.notes", NOTES);
    let (goals, set_goals) = use_field("phiddle.exercise.goals", "refines\n");
    let refusal = use_state(|| None::<String>);
    let create_handler = |create_request: fn(String, String) -> Request| {
        let (send, refusal, notes, goals) = (props.send.clone(), refusal.setter(), notes.clone(), goals.clone());
        let (set_notes, set_goals) = (set_notes.clone(), set_goals.clone());
        let reply = Callback::from(move |response| match response {
            Response::Playground(playground) => send.emit(LessonAction::Preview(playground)),
            Response::Text(notes) => {
                set_notes.emit(notes);
                set_goals.emit(String::new());
                refusal.set(None);
            }
            Response::Error(why) => refusal.set(Some(why)),
            _ => refusal.set(Some("The core is not running.".to_owned())),
        });
        props.send.on(move || ShellAction::Request(create_request(notes.clone(), goals.clone()), reply.clone()))
    };
    let (preview, append_step) = (create_handler(Request::WriteExercise), create_handler(Request::AppendStep));
    let [on_notes, on_goals] = [set_notes, set_goals].map(|set| set.reform(|event: InputEvent| dom::value(&event)));
    html! {
        <Frame send={props.send.clone()} title="Write an exercise">
            <div class="reading">
                <p class="aside">{"Students start from the IR, the passes, the ABI and the LLVM version that are on screen. For several steps, add each but the last: its view and its goals move into the notes."}</p>
                <label>{"Notes, in Markdown"}<textarea rows="10" value={notes} oninput={on_notes} /></label>
                <label>{"Goals, one on each line"}<textarea rows="4" spellcheck="false" value={goals} oninput={on_goals} /></label>
                <div class="judging">
                    <button class="button primary" onclick={preview}>{"Make the exercise"}</button>
                    <button class="button" onclick={append_step}>{"Add this view as a step"}</button>
                </div>
                if let Some(why) = &*refusal { <p class="refusal" role="alert">{prose(why)}</p> }
                <dl>
                    for (goal, meaning) in GOALS { <dt><code>{goal}</code></dt><dd>{prose(meaning)}</dd> }
                </dl>
            </div>
        </Frame>
    }
}
