//! A diagram of a learner's hierarchy: each task above those that it calls, and the actions at the bottom.

use er_rl::Node;
use maud::{Html, html};

use super::{PAPER, SERIES, TEXT, clipped, path, svg, tenths};

const ROW: f64 = 64.0;
const LETTER: f64 = 6.8;
/// A larger hierarchy is not drawn.
const MOST_NODES: usize = 80;

/// Tasks have the colours that they have in the replay.
pub(crate) fn diagram(tasks: &[Node], actions: &[&str]) -> Option<Html> {
    (2..=MOST_NODES).contains(&(tasks.len() + actions.len())).then_some(tasks.first()?)?;
    let mut depths = vec![0; tasks.len()];
    for (task, node) in tasks.iter().enumerate().cycle().take(tasks.len() * tasks.len()) {
        node.calls.iter().for_each(|&child| {
            depths[child] = depths[child].max(depths[task] + 1).min(tasks.len())
        });
    }
    let bottom = depths.iter().max()? + 1;
    depths.resize(tasks.len() + actions.len(), bottom);
    let names: Vec<_> = tasks
        .iter()
        .map(|it| it.name.as_str())
        .chain(actions.iter().copied())
        .map(|name| clipped(name, 22))
        .collect();
    let breadth = |node: usize| LETTER * names[node].chars().count() as f64 + 14.0;
    let row = |depth| (0..names.len()).filter(|&node| depths[node] == depth).collect::<Vec<_>>();
    let filled = |nodes: &[usize]| nodes.iter().map(|&node| breadth(node)).sum::<f64>();
    let width = (0..=bottom)
        .map(row)
        .map(|nodes| filled(&nodes) + 8.0 * nodes.len() as f64)
        .fold(480.0, f64::max);
    let place = |node: usize| {
        let nodes = row(depths[node]);
        let (before, gap) =
            (nodes.partition_point(|&it| it < node), (width - filled(&nodes)) / nodes.len() as f64);
        [
            filled(&nodes[..before]) + gap * (before as f64 + 0.5) + breadth(node) / 2.0,
            16.0 + ROW * depths[node] as f64,
        ]
        .map(tenths)
    };
    let edges = tasks.iter().enumerate().flat_map(|(task, node)| {
        let children = node
            .calls
            .iter()
            .copied()
            .chain(node.actions.iter().map(|action| tasks.len() + action));
        children.map(move |child| (task, child))
    });
    let content = html! {
        @for (task, child) in edges {
            @let ([x1, y1], [x2, y2]) = (place(task), place(child));
            path d=(path([[[x1, y1 + 11.0], [x2, y2 - 11.0]]])) stroke=(SERIES[task % SERIES.len()]) stroke-width="1.3" opacity="0.7" {}
        }
        @for (node, name) in names.iter().enumerate() {
            @let ([x, y], is_task) = (place(node), node < tasks.len());
            @let outline = if is_task { SERIES[node % SERIES.len()] } else { TEXT };
            rect.paper[is_task].unit[!is_task] x=(tenths(x - breadth(node) / 2.0)) y=(y - 11.0) width=(tenths(breadth(node))) height="22"
                rx=(if is_task { 11 } else { 2 }) fill=(PAPER) stroke=(outline) stroke-width=(if is_task { 2.5 } else { 1.0 }) {}
            text x=(x) y=(y + 4.0) text-anchor="middle" font-size="12" { (name) }
        }
    };
    Some(svg("The hierarchy", [0.0, 0.0, width, ROW * bottom as f64 + 32.0], content))
}
