//! The commands as the JavaScript module calls them.

use phiddle_core::commands::call_json;
use serde_json::{Value, json};

const FLAG: &str = "define i1 @get(ptr %p) {\n  %bit = load i1, ptr %p\n  ret i1 %bit\n}\n";

/// The options that `docs/reference/javascript.md` gives each command, besides `llvm`.
const COMMANDS: [(&str, &str); 10] = [
    ("verify", "abi allowDebugInfo fragment"),
    ("opt", "passes removeOptnone"),
    ("cfg", "passes removeOptnone function show format dark"),
    ("layout", "passes removeOptnone function show"),
    ("loops", "passes removeOptnone function set"),
    ("run", "function arguments input keepGoing standIns maxSteps maxMemory maxDepth maxOutput"),
    ("check", "passes removeOptnone function after timeout disableUndefInput"),
    ("explore", "timeout maxMemory outcomes noReduction"),
    ("header", ""),
    ("link", "base passes function show abi"),
];

fn call(command: &str, text: &str, options: Value) -> Value {
    serde_json::from_str(&call_json(command, text, &options.to_string(), &|| 0.0)).unwrap()
}

#[test]
fn a_command_takes_its_own_options_and_names_any_other() {
    let options = json!({
        "llvm": 22, "abi": "i1", "allowDebugInfo": true, "fragment": true, "passes": "dce", "removeOptnone": true,
        "function": "get", "show": "loops", "format": "dot", "dark": true, "set": {"n": "1"}, "arguments": ["null"],
        "input": "", "keepGoing": true, "standIns": true, "maxSteps": 9, "maxMemory": 9, "maxDepth": 9, "maxOutput": 9,
        "after": FLAG, "timeout": 1, "disableUndefInput": true, "outcomes": true, "noReduction": true, "base": "",
        "omitRemarks": true, "alone": true, "functions": {},
    });
    for (command, own_options) in COMMANDS {
        for (name, value) in options.as_object().unwrap() {
            let reply = call(command, FLAG, json!({ name: value }));
            let error = reply["error"].as_str().unwrap_or_default();
            if name == "llvm" || own_options.split(' ').any(|own| own == name) {
                assert!(!error.starts_with("invalid options"), "{command} with {name}: {error}");
            } else {
                assert!(error.contains(&format!("unknown field `{name}`")), "{command} with {name}: {reply}");
            }
        }
    }
}

#[test]
fn an_error_names_its_cause() {
    let two_functions = FLAG.to_owned() + &FLAG.replace("get", "put");
    for (command, text, options, expected) in [
        ("opt", FLAG, json!({"passes": "promote-i2"}), "promote-i1"),
        ("cfg", FLAG, json!({"function": "gett"}), "did you mean `get`?"),
        ("cfg", &two_functions, json!({}), "name it with `function`"),
        ("cfg", FLAG, json!({"show": "doms"}), "no analysis `doms`"),
        ("cfg", FLAG, json!({"llvm": 3}), "not 3"),
        ("header", "define", json!({}), "the IR is not valid: line 1"),
        ("loops", FLAG, json!({"set": {"n": "1"}}), "`%n`"),
        ("check", FLAG, json!({"after": FLAG, "passes": "dce"}), "not both"),
        ("link", FLAG, json!({}), "needs `base`"),
        ("decodeLink", "#v1.AAAA", json!({}), "damaged"),
    ] {
        let reply = call(command, text, options);
        assert!(reply["error"].as_str().is_some_and(|error| error.contains(expected)), "{command}: {reply}");
    }
    assert_eq!(call("opt", &FLAG.replace("i1 %bit", "i1 %bot"), json!({}))["diagnostics"][0]["line"], 3);
}

#[test]
fn results_have_the_documented_fields() {
    assert_eq!(call("verify", FLAG, json!({})), json!({"value": {"valid": true, "diagnostics": []}}));
    let run = &call("run", FLAG, json!({"arguments": ["poison"]}))["value"];
    assert_eq!((&run["end"], &run["status"], &run["value"]), (&json!("undefined"), &json!(1), &Value::Null));
    assert_eq!(run["reports"][0]["stack"], json!([{"function": "@get", "line": 2}]));
    let opt = &call("opt", FLAG, json!({"passes": "promote-i1"}))["value"];
    assert_eq!(Vec::from_iter(opt.as_object().unwrap().keys()), ["remarks", "skipped", "text"]);
    assert_eq!((&opt["remarks"][0]["line"], &opt["remarks"][0]["changed"]), (&json!(2), &json!(true)));
}
