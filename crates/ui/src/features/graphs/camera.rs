//! Where a graph pane looks. Pure geometry: no DOM.

use phiddle_protocol::{GraphMap, Key, Rect, Window};

/// Below this scale, instructions are too small to read and blocks show only their names.
const NEAR: f32 = 0.45;
/// The least scale at which a graph opens. Its 12-pixel text is then 11 pixels high.
pub const READABLE_SCALE: f32 = 0.92;
const SCALES: (f32, f32) = (0.004, 4.0);

/// A move that the user makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// Drag by this many pixels.
    Pan(f32, f32),
    /// Scale by a factor, about a point of the pane or else its middle.
    Zoom(f32, Option<(f32, f32)>),
    /// Put this point of the graph in the middle.
    Centre(f32, f32),
    /// Show the whole graph.
    Fit,
}

/// Maps the graph's point `p` to the pane's pixel `p * scale + (x, y)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub x: f32,
    pub y: f32,
    pub scale: f32,
    /// The pane's size. A hidden pane has none.
    pub size: (f32, f32),
    /// Whether the user has aimed it. Until then it frames each new graph by itself.
    pub aimed: bool,
    window: Option<Window>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, scale: 1.0, size: (0.0, 0.0), aimed: false, window: None }
    }
}

impl Camera {
    /// Whether instructions can be read.
    pub fn near(&self) -> bool {
        self.scale >= NEAR
    }

    /// Whether the pane is on screen.
    pub fn visible(&self) -> bool {
        self.size.0 > 0.0 && self.size.1 > 0.0
    }

    /// The largest scale at which all of `bounds` is visible.
    pub fn get_fitting_scale(&self, bounds: &Rect) -> f32 {
        (self.size.0 / bounds.width.max(1.0)).min(self.size.1 / bounds.height.max(1.0)).max(SCALES.0)
    }

    /// Centres the graph at `scale`. Along an axis where it does not fit, shows its first change, or else its entry.
    pub fn frame(&mut self, map: &GraphMap, scale: f32) {
        let focus =
            map.nodes.iter().find(|node| node.marked).or(map.nodes.first()).map(|node| node.area).unwrap_or_default();
        let (spare_width, spare_height) =
            (self.size.0 - map.bounds.width * scale, self.size.1 - map.bounds.height * scale);
        // The start of a block that is too wide says more than its middle.
        let left_margin = ((self.size.0 - focus.width * scale) / 2.0).max(8.0);
        let is_focus_visible = (focus.y + focus.height) * scale <= self.size.1;
        let top = if is_focus_visible { 0.0 } else { self.size.1 / 8.0 - focus.y * scale };
        self.scale = scale;
        self.x = if spare_width >= 0.0 {
            spare_width / 2.0
        } else {
            (left_margin - focus.x * scale).clamp(spare_width, 0.0)
        };
        self.y = if spare_height >= 0.0 { spare_height / 2.0 } else { top.clamp(spare_height, 0.0) };
    }

    /// Makes a move.
    pub fn apply(&mut self, movement: Move, map: &GraphMap) {
        self.aimed = true;
        match movement {
            Move::Pan(dx, dy) => (self.x, self.y) = (self.x + dx, self.y + dy),
            Move::Zoom(factor, about) => {
                let (px, py) = about.unwrap_or((self.size.0 / 2.0, self.size.1 / 2.0));
                let factor = (self.scale * factor).clamp(SCALES.0, SCALES.1) / self.scale;
                (self.x, self.y) = (px - (px - self.x) * factor, py - (py - self.y) * factor);
                self.scale *= factor;
            }
            Move::Centre(x, y) => {
                (self.x, self.y) = (self.size.0 / 2.0 - x * self.scale, self.size.1 / 2.0 - y * self.scale)
            }
            Move::Fit => self.frame(map, self.get_fitting_scale(&map.bounds).min(1.5)),
        }
    }

    /// What is in sight, in the graph's coordinates.
    pub fn sight(&self) -> Rect {
        let scale = self.scale;
        Rect { x: -self.x / scale, y: -self.y / scale, width: self.size.0 / scale, height: self.size.1 / scale }
    }

    /// Brings a box into sight, unless it is there or fills the pane.
    pub fn reveal(&mut self, area: &Rect) {
        let sight = self.sight();
        let oversized = area.width > sight.width || area.height > sight.height;
        if !self.visible() || sight.contains(area) || (oversized && sight.meets(area)) {
            return;
        }
        self.aimed = true;
        self.x = ((sight.width - area.width).max(16.0) / 2.0 - area.x) * self.scale;
        self.y = ((sight.height - area.height).max(16.0) / 2.0 - area.y) * self.scale;
    }

    /// Follows the graph from `old` to `new` so that one block keeps its place on screen: `selected` if both have
    /// it, or else the one nearest to the middle.
    pub fn hold(&mut self, old: &GraphMap, new: &GraphMap, selected: Option<Key>) {
        let (x, y) = self.sight().centre();
        let distance = |area: &Rect| (area.centre().0 - x).abs() + (area.centre().1 - y).abs();
        let mut nearest: Vec<_> = old.nodes.iter().collect();
        nearest.sort_by_cached_key(|node| distance(&node.area) as u32);
        let mut candidates = selected.and_then(|key| old.node(key)).into_iter().chain(nearest.into_iter().take(16));
        match candidates.find_map(|node| Some((node.area, new.node(node.key)?.area))) {
            Some((from, to)) => {
                self.x += (from.x - to.x) * self.scale;
                self.y += (from.y - to.y) * self.scale;
            }
            None => self.aimed = false,
        }
    }

    /// What to ask the core for. It reaches well past the pane, and stays the same while it serves, so most moves
    /// need no request.
    pub fn window(&mut self) -> Option<Window> {
        let (sight, near) = (self.sight(), self.near());
        let margin = sight.width.max(sight.height);
        let serves = |window: &Window| {
            window.near == near && window.area.contains(&sight.grown(margin / 8.0)) && window.area.width < 6.0 * margin
        };
        let fresh = Window { area: sight.grown(margin * 0.6), near };
        self.window = self.visible().then(|| self.window.filter(serves).unwrap_or(fresh));
        self.window
    }
}

#[cfg(test)]
mod tests {
    use phiddle_protocol::Node;

    use super::*;

    fn column(tops: &[f32]) -> GraphMap {
        let node = |(index, &y)| Node {
            key: Key::Block(index as u32),
            area: Rect { x: 20.0, y, width: 100.0, height: 50.0 },
            marked: false,
            successors: Vec::new(),
        };
        let bounds = Rect { width: 140.0, height: tops[tops.len() - 1] + 70.0, ..Rect::default() };
        GraphMap { jumps: None, bounds, nodes: tops.iter().enumerate().map(node).collect() }
    }

    fn camera() -> Camera {
        Camera { size: (400.0, 300.0), ..Camera::default() }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let mut camera = camera();
        camera.apply(Move::Zoom(2.0, Some((100.0, 50.0))), &column(&[20.0]));
        assert_eq!((100.0 * camera.scale + camera.x, 50.0 * camera.scale + camera.y), (100.0, 50.0));
    }

    #[test]
    fn the_selected_block_keeps_its_place() {
        let mut camera = camera();
        camera.hold(&column(&[20.0, 120.0, 900.0]), &column(&[20.0, 150.0, 1000.0]), Some(Key::Block(2)));
        assert_eq!(1000.0 * camera.scale + camera.y, 900.0);
    }

    #[test]
    fn a_tall_graph_opens_readable_and_fits_on_demand() {
        let (mut camera, map) = (camera(), column(&[20.0, 9000.0]));
        camera.frame(&map, READABLE_SCALE);
        assert!(camera.near() && camera.sight().contains(&map.nodes[0].area));
        camera.apply(Move::Fit, &map);
        assert!(!camera.near() && camera.sight().contains(&map.nodes[1].area));
    }

    #[test]
    fn a_tall_graph_opens_on_its_first_change() {
        let (mut camera, mut map) = (camera(), column(&[20.0, 4000.0, 9000.0]));
        map.nodes[1].marked = true;
        camera.frame(&map, READABLE_SCALE);
        assert!(camera.sight().contains(&map.nodes[1].area));
    }

    #[test]
    fn a_small_pan_asks_for_nothing_new() {
        let (mut camera, map) = (camera(), column(&[20.0]));
        let first = camera.window();
        camera.apply(Move::Pan(30.0, 30.0), &map);
        assert_eq!(camera.window(), first);
        camera.apply(Move::Pan(0.0, 900.0), &map);
        assert_ne!(camera.window(), first);
    }
}
