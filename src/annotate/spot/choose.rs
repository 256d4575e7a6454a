//! The best set of spans of which no two overlap.

use std::ops::Range;

/// The places in `spans`, in the text's order, of those with the highest sum of values.
pub fn best_set(spans: &[(Range<usize>, f32)]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..spans.len()).collect();
    order.sort_by_key(|&span| spans[span].0.end);
    let before = |span: usize| order.partition_point(|&other| spans[other].0.end <= spans[span].0.start);
    // The best sum among the first so many.
    let mut sums = vec![0.0_f32];
    for (count, &span) in order.iter().enumerate() {
        sums.push(sums[count].max(sums[before(span)] + spans[span].1));
    }
    let (mut chosen, mut count) = (Vec::new(), order.len());
    while count > 0 {
        let is_taken = sums[count] > sums[count - 1];
        chosen.extend(is_taken.then_some(order[count - 1]));
        count = if is_taken { before(order[count - 1]) } else { count - 1 };
    }
    chosen.reverse();
    chosen
}

#[cfg(test)]
mod tests {
    use super::super::propose::overlap;
    use super::*;

    #[test]
    fn no_subset_is_better() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let mut span = |_| {
                let start = random.usize(..10);
                (start..start + random.usize(1..4), random.i32(-2..9) as f32)
            };
            let spans: Vec<_> = (0..7).map(&mut span).collect();
            let value = |set: &[usize]| {
                let clashes = set.iter().any(|&a| set.iter().any(|&b| a != b && overlap(&spans[a].0, &spans[b].0)));
                if clashes { f32::MIN } else { set.iter().map(|&span| spans[span].1).sum() }
            };
            let subsets = (0..128).map(|bits| (0..7).filter(|span| bits >> span & 1 == 1).collect::<Vec<_>>());
            assert_eq!(value(&best_set(&spans)), subsets.map(|set| value(&set)).fold(f32::MIN, f32::max));
        }
    }
}
