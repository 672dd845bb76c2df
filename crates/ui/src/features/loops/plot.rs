//! An access's offset against the iteration. Coordinates come from integers, since offsets outgrow a float's digits.

use phiddle_protocol::loops::{Plot, Point};
use yew::prelude::*;

use crate::widgets::prose;

/// The edges of the area that points lie in, within a picture of 340 by 132.
const RIGHT: i128 = 322;
const TOP: i128 = 18;
const BOTTOM: i128 = 106;
/// The width of a label's character, and how many steps a gap between iterations takes.
const CHARACTER: i128 = 6;
const GAP: i128 = 5;

/// A point, placed.
struct Dot<'a> {
    point: &'a Point,
    x: i128,
    /// Both coordinates, to a tenth, so that a straight line looks straight.
    at: String,
    follows_gap: bool,
}

fn number(text: &str) -> i128 {
    text.parse().unwrap_or_default()
}

fn is_gap(pair: &[Point]) -> bool {
    number(&pair[1].iteration) != number(&pair[0].iteration) + 1
}

/// A number short enough for an axis: a large one in terms of a power of two, or else rounded.
fn short(value: i128) -> String {
    let size = value.unsigned_abs();
    if size < 1_000_000 {
        return value.to_string();
    }
    let (sign, zeros, power) = (if value < 0 { "-" } else { "" }, size.trailing_zeros(), (size + 9999).ilog2());
    match value - (value.signum() << power) {
        0 => format!("{sign}2^{power}"),
        rest @ -9999..=9999 => format!("{sign}2^{power}{rest:+}"),
        _ if size >> zeros < 100 => format!("{sign}{}·2^{zeros}", size >> zeros),
        _ => {
            let digits = size.to_string();
            format!("~{sign}{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
        }
    }
}

fn path(class: &'static str, d: String) -> Html {
    html! { <path {class} {d} /> }
}

fn label(class: &'static str, x: i128, y: i128, text: String) -> Html {
    html! { <text {class} x={x.to_string()} y={y.to_string()}>{text}</text> }
}

fn width(text: &str) -> i128 {
    CHARACTER * text.chars().count() as i128
}

/// A dot; or a hollow diamond, for an iteration that collides.
fn marker(at: &str, collides: bool) -> Html {
    match collides {
        true => path("collision", format!("M{at}m0-4l4 4-4 4-4-4z")),
        false => path("dot", format!("M{at}h0")),
    }
}

/// The plot of one reading; `side` indexes [`Point::offsets`].
pub fn chart(plot: &Plot, side: usize, name: &str) -> Html {
    let offsets = || plot.points.iter().map(|point| number(&point.offsets[side]));
    let Some((least, most)) = offsets().min().zip(offsets().max()) else { return Html::default() };
    let tenths_down = |offset: i128| match most - least {
        0 => 5 * (TOP + BOTTOM),
        span => 10 * BOTTOM - (offset - least) * 10 * (BOTTOM - TOP) / span,
    };
    let y_of = |offset| tenths_down(offset) / 10;
    let has_room_for_zero = least < 0 && most > 0 && (TOP + 12..BOTTOM - 12).contains(&y_of(0));
    let levels = [Some(least), (most > least).then_some(most), has_room_for_zero.then_some(0)];
    let left = 16 + width(&short(least)).max(width(&short(most)));

    let gaps: Vec<_> = [false].into_iter().chain(plot.points.windows(2).map(is_gap)).collect();
    let steps = |&gap: &bool| if gap { GAP } else { 1 };
    let (total, mut step) = ((gaps.iter().map(steps).sum::<i128>() - 1).max(1), -1);
    let mut dots = Vec::new();
    for ((point, offset), follows_gap) in plot.points.iter().zip(offsets()).zip(gaps) {
        step += steps(&follows_gap);
        let (x, y) = (10 * left + step * 10 * (RIGHT - left) / total, tenths_down(offset));
        dots.push(Dot { point, x: x / 10, at: format!("{}.{} {}.{}", x / 10, x % 10, y / 10, y % 10), follows_gap });
    }

    let mut shapes = Vec::new();
    for level in levels.into_iter().flatten() {
        shapes.push(path("level", format!("M{} {}H{}", left - 6, y_of(level), RIGHT + 6)));
        shapes.push(label("offset", left - 10, y_of(level) + 3, short(level)));
    }
    let mut free = 0;
    for [from, to] in dots.array_windows() {
        let (middle, line) = ((from.x + to.x) / 2, format!("M{}L{}", from.at, to.at));
        if to.follows_gap {
            shapes.push(path("skipped", format!("M{} {TOP}H{}V{BOTTOM}H{0}z", from.x + 4, to.x - 4)));
            shapes.push(label("", middle, (TOP + BOTTOM) / 2, "…".to_owned()));
        } else if to.point.wraps[side] {
            shapes.push(path("wrap", line));
            if middle >= free {
                shapes.push(label("wrapped", middle, TOP - 8, "wrap".to_owned()));
                free = middle + 6 * CHARACTER;
            }
        } else {
            shapes.push(path("course", line));
        }
    }
    shapes.extend(ticks(&dots, side));
    shapes.extend(dots.iter().map(|Dot { point, at, .. }| {
        let words = format!("Iteration {}: offset {}", point.iteration, point.offsets[side]);
        html! { <g><title>{words}</title>{marker(at, point.collides)}</g> }
    }));
    let words = format!("The {name} offset in {} iterations, between {least} and {most}", dots.len());
    html! { <svg class="chart" viewBox="0 0 340 132" role="img" aria-label={words}>{for shapes}</svg> }
}

/// The numbers of as many iterations as fit: the first, the wraps, the last, and then the rest.
fn ticks(dots: &[Dot<'_>], side: usize) -> Vec<Html> {
    let wraps = dots.iter().filter(|dot| dot.point.wraps[side]).take(2);
    let rest = dots.iter().step_by(dots.len().div_ceil(12));
    let mut taken: Vec<(i128, i128)> = Vec::new();
    let tick = |dot: &Dot<'_>| {
        let text = short(number(&dot.point.iteration));
        let reach = width(&text) / 2 + 3;
        taken.iter().all(|&(x, other)| (x - dot.x).abs() >= reach + other).then_some(())?;
        taken.push((dot.x, reach));
        Some(
            html! { <>{path("level", format!("M{} {}v4", dot.x, BOTTOM + 6))}{label("", dot.x, BOTTOM + 21, text)}</> },
        )
    };
    dots.first().into_iter().chain(wraps).chain(dots.last()).chain(rest).filter_map(tick).collect()
}

/// What the axes and the marks mean, and what the plot assumes.
pub fn legend(plot: &Plot, base: &str, header: &str) -> Html {
    if plot.points.is_empty() {
        let why =
            if plot.is_whole { "the access never runs" } else { "the offset cannot be computed from the iteration" };
        return html! { <p class="aside">{format!("There is no plot: {why}.")}</p> };
    }
    let entry = |shape: Html, words: &'static str| {
        html! { <span><svg class="chart" viewBox="0 0 16 12" aria-hidden="true">{shape}</svg>{words}</span> }
    };
    let mut words = format!("Bytes from `{base}` in each iteration of `{header}`, with other loops in their first.");
    if !plot.is_whole {
        words += " Later iterations are not shown.";
    }
    if !plot.assumed.is_empty() {
        words += &format!(" The plot alone assumes `{}`.", plot.assumed.join("`, `"));
    }
    html! {
        <p class="aside key">
            if plot.points.iter().any(|point| point.wraps.contains(&true)) {
                {entry(path("wrap", "M0 6h16".to_owned()), "wraps")}
            }
            if plot.points.iter().any(|point| point.collides) {
                {entry(marker("8 6", true), "touches a byte that another iteration does")}
            }
            if plot.points.windows(2).any(is_gap) {
                {entry(path("skipped", "M2 0h12v12H2z".to_owned()), "iterations left out")}
            }
            <span>{prose(&words)}</span>
        </p>
    }
}

#[cfg(test)]
mod tests {
    use super::short;

    #[test]
    fn large_numbers_fit_an_axis() {
        let shortened = [-128, 1 << 61, (1 << 64) - 128, 5 - (1 << 63), 3 << 61, -123_456_789].map(short);
        assert_eq!(shortened, ["-128", "2^61", "2^64-128", "-2^63+5", "3·2^61", "~-1.23e8"]);
    }
}
