//! PageRank and HITS over the links.

use rayon::prelude::*;

use crate::home::Rows;

const DAMPING: f32 = 0.85;
const PAGERANK_ROUNDS: usize = 25;
const HITS_ROUNDS: usize = 12;

/// Each entity's PageRank and its HITS authority. Each adds up to 1, and is empty if there is no link.
pub fn of(links: &Rows<u32>, backlinks: &Rows<u32>) -> [Vec<f32>; 2] {
    let is_linked = |&entity: &u32| !links.row(entity).is_empty() || !backlinks.row(entity).is_empty();
    let linked: Vec<u32> = (0..links.len() as u32).filter(is_linked).collect();
    if linked.is_empty() {
        return Default::default();
    }
    // Sets each linked entity's score from the sum of its neighbours' scores.
    let spread = |scores: &mut [f32], neighbours: &Rows<u32>, finish: &(dyn Fn(u32, f32) -> f32 + Sync)| {
        let sum =
            |entity: u32| neighbours.row(entity).iter().map(|&other| f64::from(scores[other as usize])).sum::<f64>();
        let next: Vec<f32> = linked.par_iter().map(|&entity| finish(entity, sum(entity) as f32)).collect();
        linked.iter().zip(next).for_each(|(&entity, score)| scores[entity as usize] = score);
    };
    let total = |scores: &[f32]| linked.iter().map(|&entity| f64::from(scores[entity as usize])).sum::<f64>();

    let rank = |sum: f32| 1.0 - DAMPING + DAMPING * sum;
    let mut ranks = vec![rank(0.0); links.len()];
    for _ in 0..PAGERANK_ROUNDS {
        spread(&mut ranks, backlinks, &|entity, sum| rank(sum) / links.row(entity).len().max(1) as f32);
    }
    spread(&mut ranks, backlinks, &|_, sum| rank(sum));
    let all = total(&ranks) + f64::from(rank(0.0)) * (links.len() - linked.len()) as f64;
    ranks.iter_mut().for_each(|rank| *rank /= all as f32);

    let mut authorities = vec![0.0; links.len()];
    spread(&mut authorities, backlinks, &|entity, _| backlinks.row(entity).len() as f32);
    for _ in 0..HITS_ROUNDS {
        let all = total(&authorities) as f32;
        spread(&mut authorities, links, &|_, hub| hub / all);
        spread(&mut authorities, backlinks, &|_, authority| authority);
    }
    let all = total(&authorities) as f32;
    linked.iter().for_each(|&entity| authorities[entity as usize] /= all);
    [ranks, authorities]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_links_to_one_page_have_the_known_scores() {
        let pairs = [(0, 2), (1, 2)];
        let backlinks = Rows::group(4, pairs.iter().map(|&(from, to)| (to, from)));
        let [ranks, authorities] = of(&Rows::group(4, pairs.into_iter()), &backlinks);
        let expected = [1.0, 1.0, 2.7, 1.0].map(|share| share / 5.7);
        assert!(ranks.iter().zip(expected).all(|(rank, expected)| (rank - expected).abs() < 1e-6));
        assert_eq!(authorities, [0.0, 0.0, 1.0, 0.0]);
    }
}
