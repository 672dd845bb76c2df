//! The guarantees of a layout, checked in the slow and obvious way.

use phiddle_graph_layout::{Graph, LABEL_HEIGHT, Layout, Point, Rect, layout};

/// The length that the last segment of an edge must leave for an arrowhead.
const ARROWHEAD: f64 = 12.0;

/// Lays out `graph` and asserts every guarantee.
pub fn checked(graph: &Graph) -> Layout {
    let drawing = layout(graph);
    if let Some(fault) = fault(graph, &drawing) {
        let edges: Vec<_> = graph.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        panic!("{fault}, with {} nodes and the edges {edges:?}", graph.nodes.len());
    }
    drawing
}

/// The number of places where two edges cross.
pub fn crossings(graph: &Graph, drawing: &Layout) -> usize {
    let lines = lines(drawing);
    let mut places = Vec::new();
    for (first, across) in lines.iter().filter(|(_, line)| line.height == 0.0) {
        for (second, down) in lines.iter().filter(|(_, line)| line.width == 0.0) {
            if graph.edges[*first].to != graph.edges[*second].to && overlap(across, down) {
                places.push((down.x as i64, across.y as i64));
            }
        }
    }
    places.sort_unstable();
    places.dedup();
    places.len()
}

fn fault(graph: &Graph, drawing: &Layout) -> Option<String> {
    for (index, (node, rect)) in graph.nodes.iter().zip(&drawing.nodes).enumerate() {
        if rect.width < node.width || rect.height < node.height || rect.y < drawing.nodes[0].y {
            return Some(format!("box {index} is too small, or above the entry"));
        }
    }
    for (index, (edge, route)) in graph.edges.iter().zip(&drawing.edges).enumerate() {
        let (from, to, points) = (drawing.nodes[edge.from], drawing.nodes[edge.to], &route.points);
        let on = |point: Point, rect: Rect, y: f64| point.y == y && rect.x < point.x && point.x < rect.x + rect.width;
        let last = points.len() - 1;
        let demands = [
            (on(points[0], from, from.y + from.height) && points[1].y > points[0].y, "leave its source's bottom"),
            (on(points[last], to, to.y) && points[last - 1].y <= to.y - ARROWHEAD, "enter its target's top"),
            (points.windows(2).all(|ends| (ends[0].x == ends[1].x) != (ends[0].y == ends[1].y)), "run orthogonally"),
            (points.windows(3).all(|ends| ends[0].x != ends[2].x && ends[0].y != ends[2].y), "turn at each point"),
            (route.back == (to.y <= from.y), "know its direction"),
            (drawing.edges[..index].iter().all(|other| other.points[0] != points[0]), "have a port of its own"),
        ];
        if let Some((_, demand)) = demands.iter().find(|(met, _)| !met) {
            return Some(format!("edge {index} does not {demand}"));
        }
    }

    let labels = graph.edges.iter().zip(&drawing.edges).filter(|(edge, _)| edge.label_width > 0.0);
    let labels = labels.map(|(edge, route)| {
        let Point { x, y } = route.label;
        Rect { x, y, width: edge.label_width, height: LABEL_HEIGHT }
    });
    let mut areas: Vec<Rect> = drawing.nodes.iter().copied().chain(labels).collect();
    let solids = areas.len();
    let lines = lines(drawing);
    areas.extend(lines.iter().map(|(_, line)| line));
    for (index, area) in areas.iter().enumerate() {
        if area.x < 0.0 || area.y < 0.0 || area.x + area.width > drawing.width || area.y + area.height > drawing.height
        {
            return Some(format!("{area:?} is outside the drawing"));
        }
        if let Some(solid) = areas[..index.min(solids)].iter().find(|solid| overlap(solid, area)) {
            return Some(format!("{area:?} collides with {solid:?}"));
        }
    }
    for (index, (first, a)) in lines.iter().enumerate() {
        let shares =
            |(second, b): &&(usize, Rect)| graph.edges[*first].to != graph.edges[*second].to && run_along(a, b);
        if let Some((second, _)) = lines[..index].iter().find(shares) {
            return Some(format!("edges {first} and {second} share a stretch"));
        }
    }
    None
}

/// Each segment, as a rectangle with no width or no height, with the index of its edge.
fn lines(drawing: &Layout) -> Vec<(usize, Rect)> {
    let line = |a: Point, b: Point| Rect {
        x: a.x.min(b.x),
        y: a.y.min(b.y),
        width: (a.x - b.x).abs(),
        height: (a.y - b.y).abs(),
    };
    let routes = drawing.edges.iter().enumerate();
    routes.flat_map(|(edge, route)| route.points.windows(2).map(move |ends| (edge, line(ends[0], ends[1])))).collect()
}

fn overlap(a: &Rect, b: &Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

fn run_along(a: &Rect, b: &Rect) -> bool {
    let touch = a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
    touch && (a.width == 0.0) == (b.width == 0.0)
}
