//! The list from which a function is chosen.

use std::rc::Rc;

use phiddle_protocol::{Function, Request, Response, Summary};
use yew::prelude::*;

use super::state::PipelineAction;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::{Choice, Part, Picker, render_switch};

#[derive(Properties, PartialEq)]
pub struct FunctionsProps {
    pub send: Sender,
    pub summary: Part<Summary>,
}

/// The list takes running the passes on every function, so it is asked for only when it opens.
#[component]
pub fn FunctionList(props: &FunctionsProps) -> Html {
    let listed = use_state(|| None::<Rc<Vec<Function>>>);
    use_effect_with((), {
        let (listed, send) = (listed.setter(), props.send.clone());
        move |()| {
            let reply = move |answer| match answer {
                Response::Functions(functions) => listed.set(Some(Rc::new(functions))),
                _ => listed.set(Some(Rc::default())),
            };
            send.emit(ShellAction::Request(Request::Functions, reply.into()));
        }
    });
    let choice = |function: &Function| Choice {
        group: String::new(),
        note: function.instruction_count.map(|count| count.to_string()).unwrap_or_default(),
        title: function.demangled.as_ref().unwrap_or(&function.name).clone(),
        detail: function.demangled.as_ref().map(|_| function.name.clone()).unwrap_or_default(),
        badge: (function.broken.then_some(("errors", "error"))).or(function.changed.then_some(("changed", "changed"))),
        current: props.summary.function.as_ref() == Some(&function.name),
    };
    let order = use_state(|| 0);
    let functions = (*listed).clone().unwrap_or_default();
    let mut indices: Vec<u32> = (0..functions.len() as u32).collect();
    match *order {
        1 => indices.sort_by_cached_key(|&index| choice(&functions[index as usize]).title.to_ascii_lowercase()),
        2 => indices.sort_by_cached_key(|&index| !functions[index as usize].instruction_count.unwrap_or(0)),
        _ => {}
    }
    let choices: Vec<_> = indices.iter().map(|&index| choice(&functions[index as usize])).collect();
    let pick = move |position: usize| PipelineAction::Function(functions[indices[position] as usize].name.clone());
    html! {
        <>
            <Picker
                label="Search functions"
                {choices}
                onpick={props.send.with(pick)}
                empty={if listed.is_some() { "No function matches." } else { "Listing the functions…" }}
            />
            <div class="sorting">
                {render_switch("Sort by", &["Position", "Name", "Size"], *order, (move |index| order.set(index)).into())}
                <span class="note">{"Sizes count instructions."}</span>
            </div>
        </>
    }
}
