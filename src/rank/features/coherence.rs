//! How well a candidate goes with the likely candidates of the mentions near it.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Feature;
use crate::index::{Entity, Index};
use crate::math::{flag, touch};
use crate::rank::Ranking;

/// The number of other mentions on each side that count.
const WINDOW: usize = 6;
/// A candidate less likely than the first is no voter, and one less likely than the second gets no relatedness.
const MIN_PROBABILITIES: [f32; 2] = [0.05, 0.003];
/// How often two entities that are named together are linked, against how often they are not.
const LINKED_ODDS: f32 = 0.2;
const MAX_LIFT: f32 = 3000.0;
/// A knowledge base with few links still has those that matter.
const MIN_LINKS: usize = 10_000;
/// The overlap of long link lists is estimated from a sample: of out-links, and of in-links.
const SAMPLE_SIZES: [usize; 2] = [32, 6];
/// Entities that share a link by chance reach about this.
const CHANCE_RELATEDNESS: f32 = 0.4;

/// A candidate of some mention.
struct Node<'a> {
    mention: usize,
    entity: Entity<'a>,
    probability: f32,
    /// Its out-links and its in-links.
    links: [&'a [u32]; 2],
}

type NodeMap = FxHashMap<u32, SmallVec<usize, 2>>;

/// Returns the sample, and the number of ids that each of its members stands for.
fn sample(ids: &[u32], size: usize) -> (impl Iterator<Item = u32> + Clone, usize) {
    let stride = ids.len().div_ceil(size).max(1);
    (ids.iter().copied().step_by(stride), stride)
}

/// Sets the features of coherence from the rankings' current probabilities.
pub fn add_features(index: &Index, rankings: &mut [Ranking]) {
    use Feature::*;
    let count = rankings.len();
    // A short form and its long form name one thing, which says nothing about that thing.
    let are_neighbors = |a: usize, b: usize| {
        let [first, second] = [a, b].map(|mention| &rankings[mention].mention.query.name);
        a.abs_diff(b) <= WINDOW && !first.contains(second) && !second.contains(first)
    };
    let is_near: Vec<bool> = (0..count * count).map(|pair| are_neighbors(pair / count, pair % count)).collect();
    let candidates = rankings
        .iter()
        .enumerate()
        .flat_map(|(mention, ranking)| ranking.candidates.iter().map(move |each| (mention, each)));
    let to_node = |(mention, scored): (usize, &crate::rank::Scored)| {
        let entity = index.entities.get(scored.entity);
        Node { mention, entity, probability: scored.probability, links: [entity.link_ids(), entity.backlink_ids()] }
    };
    let nodes: Vec<Node> = candidates.map(to_node).collect();
    touch(
        nodes
            .iter()
            .flat_map(|node| [node.links[0], node.links[1], node.entity.type_ids()])
            .map(|ids| ids.first().copied().unwrap_or(0)),
    );
    let (mut by_entity, mut voters_by_target) =
        (NodeMap::with_capacity_and_hasher(2 * nodes.len(), FxBuildHasher), NodeMap::default());
    nodes.iter().enumerate().for_each(|(position, node)| by_entity.entry(node.entity.id()).or_default().push(position));
    let voters: Vec<usize> =
        (0..nodes.len()).filter(|&position| nodes[position].probability > MIN_PROBABILITIES[0]).collect();
    for &voter in &voters {
        nodes[voter].links[0]
            .iter()
            .take(8 * SAMPLE_SIZES[0])
            .for_each(|&target| voters_by_target.entry(target).or_default().push(voter));
    }
    let votes = count_direct_links(index, &nodes, &by_entity, count);
    let mut shared = vec![[0; 2]; nodes.len()];
    let all = rankings.iter_mut().flat_map(|ranking| &mut ranking.candidates);
    for ((node, scored), votes) in nodes.iter().zip(all).zip(votes.chunks(count)) {
        let (is_near, features) = (&is_near[node.mention * count..][..count], &mut scored.features);
        let neighbor_count = is_near.iter().filter(|&&is_near| is_near).count() as f32;
        let (near, scale) =
            (voters.iter().filter(|&&voter| is_near[nodes[voter].mention]), neighbor_count.max(1.0).sqrt());
        let is_same = |voter: &&usize| nodes[**voter].entity.id() == node.entity.id();
        let others = near.clone().filter(|voter| !is_same(voter));
        let mean = |value: &dyn Fn(usize) -> f32| {
            others.clone().map(|&voter| nodes[voter].probability * value(voter)).sum::<f32>() / scale
        };
        let votes =
            votes.iter().zip(is_near).filter(|&(&vote, &is_near)| is_near && vote > 0.0).map(|(vote, _)| vote.ln_1p());
        let types = node.entity.type_ids();
        features[OtherMentions] = (1.0 + neighbor_count).ln() / 2.0;
        features[NamedElsewhere] =
            near.clone().filter(is_same).map(|&voter| nodes[voter].probability).fold(0.0, f32::max);
        features[DirectLink] = (1.0 + votes.sum::<f32>() / scale).ln();
        features[SameClass] =
            if types.is_empty() { 0.0 } else { mean(&|voter| flag(nodes[voter].entity.type_ids() == types)) };
        if features[Class] > 0.0 {
            features[ClassOfNeighbour] =
                (scale * mean(&|voter| class_share(index, &nodes[voter], node.entity.id()))).min(2.0).sqrt();
        }
        if node.probability > MIN_PROBABILITIES[1] || scored.preselection.is_none() {
            voters.iter().for_each(|&voter| shared[voter] = [0; 2]);
            let [(targets, out_stride), (sources, in_stride)] =
                [0, 1].map(|side| sample(node.links[side], SAMPLE_SIZES[side]));
            targets
                .filter_map(|target| voters_by_target.get(&target))
                .flatten()
                .for_each(|&voter| shared[voter][0] += out_stride);
            // An entity that links to this one and to a voter is a shared in-link.
            let cited: SmallVec<&[u32], 8> = sources.map(|source| index.entities.get(source).link_ids()).collect();
            touch(cited.iter().map(|ids| ids.first().copied().unwrap_or(0)));
            let cited = cited.into_iter().flat_map(|ids| ids.iter().take(SAMPLE_SIZES[0]));
            cited.filter_map(|target| by_entity.get(target)).flatten().for_each(|&other| shared[other][1] += in_stride);
            for (side, feature) in [SharedLinks, Relatedness].into_iter().enumerate() {
                let lengths = |voter: usize| [node, &nodes[voter]].map(|node| node.links[side].len());
                let total = mean(&|voter| relatedness(shared[voter][side], lengths(voter), index.summary.entities()));
                features[feature] = if total > 0.0 { (2.0 * total).tanh() } else { 0.0 };
            }
        }
    }
}

/// For each node and each mention, how much likelier their links are if both are meant than by chance.
fn count_direct_links(index: &Index, nodes: &[Node], by_entity: &NodeMap, mention_count: usize) -> Vec<f32> {
    let (mut votes, degree) =
        (vec![0.0; nodes.len() * mention_count], |node: &Node| (node.links[0].len() + node.links[1].len()) as f32);
    for (source, node) in nodes.iter().enumerate() {
        for &target in node.links[0].iter().filter_map(|target| by_entity.get(target)).flatten() {
            // A mutual link counts once.
            if source < target || nodes[target].links[0].binary_search(&node.entity.id()).is_err() {
                let by_chance = degree(node) * degree(&nodes[target]) / index.summary.kb.links.max(MIN_LINKS) as f32;
                let lift = (LINKED_ODDS / by_chance).clamp(1.0, MAX_LIFT);
                votes[source * mention_count + nodes[target].mention] += lift * nodes[target].probability;
                votes[target * mention_count + node.mention] += lift * node.probability;
            }
        }
    }
    votes
}

/// The share of members of `class` in the voter itself, plus that in its out-links and in its in-links.
fn class_share(index: &Index, voter: &Node, class: u32) -> f32 {
    let is_member =
        |&id: &u32| index.entities.get(id).types().any(|own| own.id() == class || own.type_ids().contains(&class));
    let share_in = |ids: &[u32]| {
        let (members, stride) = sample(ids, SAMPLE_SIZES[0]);
        (members.filter(is_member).count() * stride) as f32 / ids.len().max(1) as f32
    };
    [&[voter.entity.id()], voter.links[0], voter.links[1]].into_iter().map(share_in).sum()
}

/// Milne and Witten's measure for two link lists of these `lengths`, from 0 at chance to 1.
fn relatedness(shared: usize, lengths: [usize; 2], entity_count: usize) -> f32 {
    let (short, long) = (lengths[0].min(lengths[1]) as f32, lengths[0].max(lengths[1]) as f32);
    let shared = short.min(shared as f32);
    if shared == 0.0 {
        return 0.0;
    }
    let distance = (long / shared).ln() / (entity_count as f32 / short).ln().max(0.1);
    // Two short lists share a link or two by chance.
    shared / (shared + 2.0) * ((1.0 - distance - CHANCE_RELATEDNESS) / (1.0 - CHANCE_RELATEDNESS)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relatedness_grows_with_the_overlap() {
        let [same, half, none] = [200, 100, 0].map(|shared| relatedness(shared, [200; 2], 1_000_000));
        assert!(relatedness(1, [1; 2], 1_000_000) < 0.4);
        assert!(same > 0.98 && (0.8..0.9).contains(&half) && none == 0.0, "{same} {half} {none}");
    }
}
