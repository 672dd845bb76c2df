//! An option that a command does not take is an error that names it.

mod support;

use support::phiddle;

#[test]
fn an_option_of_another_command_is_a_usage_error() {
    for (call, option) in [
        ("verify - --passes dce", "--passes"),
        ("opt - --function f", "--function"),
        ("run - --remove-optnone", "--remove-optnone"),
        ("explore - --stand-ins", "--stand-ins"),
        ("header - --json", "--json"),
        ("explain syntax --llvm 22", "--llvm"),
        ("link --decode - --llvm 22", "--llvm"),
        ("link --decode - --passes dce", "--passes"),
        ("link lesson.md --base x --show loops", "--show"),
    ] {
        let (status, stdout, stderr) = phiddle(call, "");
        assert_eq!((status, &*stdout), (2, ""), "{call}");
        assert!(stderr.lines().next().unwrap().contains(option), "{call}: {stderr}");
    }
}
