//! Finding the order that a table of values makes the most of.

use er_lanes::Stream;

/// An `order`, and then the rest of `count` behaviours at random.
pub(super) fn completed(order: &[usize], count: usize, stream: &mut Stream) -> Vec<usize> {
    let mut all: Vec<_> =
        order.iter().copied().chain((0..count).filter(|it| !order.contains(it))).collect();
    (order.len()..count).for_each(|at| all.swap(at, at + stream.index(count - at)));
    all
}

/// A column for each row of `values`, all different, with the highest sum. This is the Hungarian method: each row in
/// turn gets a column by the cheapest chain of exchanges, under prices that keep every cost above zero.
pub(super) fn best_assignment(values: &[Vec<f64>]) -> Vec<usize> {
    let width = values[0].len();
    let (mut prices, mut owners, mut columns) =
        (vec![0.0; width], vec![None; width], vec![0; values.len()]);
    for newcomer in 0..values.len() {
        let loss = |row: usize, column: usize| prices[column] - values[row][column];
        let mut chains: Vec<_> =
            (0..width).map(|column| (loss(newcomer, column), newcomer)).collect();
        let (mut open, mut passed) = ((0..width).collect::<Vec<_>>(), Vec::new());
        let mut column = loop {
            let cheapest =
                (0..open.len()).min_by(|&a, &b| chains[open[a]].0.total_cmp(&chains[open[b]].0));
            let column = open.swap_remove(cheapest.expect("there are no more rows than columns"));
            let Some(owner) = owners[column] else { break column };
            passed.push(column);
            for &other in &open {
                let cost = chains[column].0 + loss(owner, other) - loss(owner, column);
                if cost < chains[other].0 {
                    chains[other] = (cost, owner);
                }
            }
        };
        passed.into_iter().for_each(|taken| prices[taken] += chains[column].0 - chains[taken].0);
        loop {
            let row = chains[column].1;
            owners[column] = Some(row);
            std::mem::swap(&mut columns[row], &mut column);
            if row == newcomer {
                break;
            }
        }
    }
    columns
}

/// Moves one behaviour of an `order` at a time, while that raises the worth of its first `layers` by these `pairs`.
/// It returns those, and their worth. The best order is too costly to find for twenty.
pub(super) fn better_order(
    pairs: &[Vec<f64>],
    mut order: Vec<usize>,
    layers: usize,
) -> (Vec<usize>, f64) {
    let under = |above: &[usize], own: usize| {
        pairs[own][own] + above.iter().map(|&it| pairs[it][own]).sum::<f64>()
    };
    // Exchanges a behaviour with the next, and returns the gain.
    let exchange = |order: &mut [usize], at: usize| {
        order.swap(at, at + 1);
        let (risen, sunk) = (order[at], order[at + 1]);
        match layers.saturating_sub(at) {
            0 => 0.0,
            1 => under(&order[..at], risen) - under(&order[..at], sunk),
            _ => pairs[risen][sunk] - pairs[sunk][risen],
        }
    };
    let noise = 1e-12 * pairs.iter().flatten().map(|value| value.abs()).sum::<f64>();
    let (count, mut trial, mut idle) = (order.len(), order.clone(), 0);
    for from in (0..count).cycle() {
        let (mut most, mut target) = (noise, from);
        for is_rising in [true, false] {
            trial.copy_from_slice(&order);
            let mut gain = 0.0;
            for distance in 1..=if is_rising { from } else { count - 1 - from } {
                let to = if is_rising { from - distance } else { from + distance };
                gain += exchange(&mut trial, to - usize::from(!is_rising));
                if gain > most {
                    (most, target) = (gain, to);
                }
            }
        }
        let moved = order.remove(from);
        order.insert(target, moved);
        idle = if target == from { idle + 1 } else { 0 };
        if idle == count {
            break;
        }
    }
    order.truncate(layers);
    let worth = (0..layers).map(|at| under(&order[..at], order[at])).sum();
    (order, worth)
}

#[cfg(test)]
mod tests {
    use er_lanes::Seed;

    use super::*;

    /// The highest sum that the `values` can give without the columns that are `taken`.
    fn by_trying_all(values: &[Vec<f64>], taken: u32) -> f64 {
        let Some((first, rest)) = values.split_first() else { return 0.0 };
        let free = (0..first.len()).filter(|column| taken >> column & 1 == 0);
        free.map(|column| first[column] + by_trying_all(rest, taken | 1 << column))
            .fold(f64::MIN, f64::max)
    }

    #[test]
    fn no_assignment_is_better() {
        let mut stream = Seed(1).stream();
        for rows in (1..=6).cycle().take(120) {
            let values: Vec<Vec<_>> =
                (0..rows).map(|_| (0..6).map(|_| stream.index(9) as f64 - 4.0).collect()).collect();
            let columns = best_assignment(&values);
            assert!((0..rows).all(|row| !columns[..row].contains(&columns[row])));
            assert_eq!(
                values.iter().zip(columns).map(|(row, column)| row[column]).sum::<f64>(),
                by_trying_all(&values, 0)
            );
        }
    }
}
