//! The vectors of an index's names, in inverted lists: each name is stored with the others near the same centre.
//!
//! A list has its best-known entities first. A search reads the nearest lists in full, and of the others the less the
//! further away they are. So it spends its time where a cosine and a prior together can still be high.

use std::io;

use rayon::prelude::*;

use super::model::NameModel;
use crate::home::{Bundle, BundleWriter, Home, MappedRows, Part, Rows, Table};
use crate::index::{Index, Keys};
use crate::kb::Origin;
use crate::math::nibbles::{self, DIMENSIONS, Nibbles, Probe, Vector};
use crate::math::{Matrix, cluster, make_unit, with_simd};
use crate::{Result, text};

/// Each list is cut into so many cells, by popularity.
const LEVELS: usize = 8;
/// What a level adds to a cosine.
const PRIOR_PER_LEVEL: f32 = 0.03;
/// How much the cosines of a list's best rows rise with that of its centre.
const CENTRE_WEIGHT: f32 = 0.7;
/// How many of the nearest lists are always read in full, so that no entity is too obscure for its own name.
const WHOLE_LISTS: usize = 3;
const ROWS_PER_LIST: usize = 1000;
const MAX_LISTS: usize = 2048;
const SAMPLE_PER_LIST: usize = 48;
const CHUNK: usize = 1 << 16;

/// In the place of a name's number, for the row that is the mean of an entity's labels in all languages.
pub const MEAN: u32 = u32::MAX;

/// A search stops after one in so many rows of its budget, if it has a name with that cosine by then.
pub type Stops = [(usize, f32); 2];

pub struct Lists {
    centres: Table<Nibbles>,
    /// Where each cell starts, and the last ends.
    cells: Table<u32>,
    pub vectors: Table<Nibbles>,
    /// The entity of each row.
    pub owners: Table<u32>,
    /// By entity, its rows with the numbers of their names.
    pub members: MappedRows<[u32; 2]>,
    /// The same names by their very letters.
    pub keys: Keys,
}

struct Row {
    vector: Nibbles,
    entity: u32,
    name: u32,
    /// 0 for the best known.
    level: u8,
}

impl Lists {
    /// `None` if another model made them.
    pub fn open(bundle: &Bundle, model: &NameModel) -> Result<Option<Self>> {
        let lists = Self {
            centres: bundle.table("centres")?,
            cells: bundle.table("cells")?,
            vectors: bundle.table("vectors")?,
            owners: bundle.table("owners")?,
            members: MappedRows::open(bundle, "members")?,
            keys: Keys::open(bundle)?,
        };
        Ok((bundle.json::<u64>("model")? == model.id).then_some(lists))
    }

    /// Whether `home` has the vectors that `model` gives the names of its build.
    pub fn are_stored(home: &Home, model: &NameModel) -> bool {
        home.bundle(Part::NameVectors)
            .ok()
            .flatten()
            .is_some_and(|bundle| matches!(Self::open(&bundle, model), Ok(Some(_))))
    }

    /// Embeds the names of `index` whose numbers are in `numbers`.
    pub fn write(
        index: &Index,
        numbers: std::ops::Range<u32>,
        model: &NameModel,
        out: &mut BundleWriter,
    ) -> io::Result<()> {
        Keys::write(index, numbers.clone(), out)?;
        let names = numbers.filter_map(|number| Some((index.name(number)?, number)));
        let names =
            names.filter(|(name, _)| name.origin() <= Origin::Redirect).map(|(name, number)| (name.entity, number));
        let entities = names.clone().map(|name| name.0 as usize + 1).max().unwrap_or(0);
        let by_entity = Rows::group(entities, names);
        let embed = |first: usize| {
            let mut rows = Vec::new();
            (first..entities.min(first + CHUNK))
                .for_each(|id| add_rows(index, id as u32, by_entity.row(id as u32), model, &mut rows));
            rows.shrink_to_fit();
            rows
        };
        let chunks: Vec<Vec<Row>> = (0..entities).into_par_iter().step_by(CHUNK).map(embed).collect();
        drop(by_entity);
        let rows: Vec<&Row> = chunks.iter().flatten().collect();

        let count = rows.len().div_ceil(ROWS_PER_LIST).min(MAX_LISTS);
        let sample = fastrand::Rng::with_seed(0).choose_multiple(rows.iter().copied(), SAMPLE_PER_LIST * count);
        let centres = cluster::k_means(matrix(&decoded(&sample)), count);
        let lists: Vec<u32> =
            rows.chunks(CHUNK).flat_map(|some| cluster::assign(matrix(&decoded(some)), &centres)).collect();
        let cell = |((row, &list), number): ((&&Row, &u32), u32)| (list * LEVELS as u32 + u32::from(row.level), number);
        let cells = Rows::group(centres.len() / DIMENSIONS * LEVELS, rows.iter().zip(&lists).zip(0..).map(cell));
        let order = || cells.items().iter().map(|&number| rows[number as usize]);

        let centres = centres.as_chunks().0.iter().map(|centre| Nibbles::new(centre, Nibbles::step(1.0)));
        out.json("model", &model.id)?;
        out.table("centres", &centres.collect::<Vec<_>>())?;
        out.table("cells", cells.starts())?;
        out.table_of("vectors", order().map(|row| row.vector))?;
        out.table_of("owners", order().map(|row| row.entity))?;
        let mut positions = lists;
        (0..).zip(cells.items()).for_each(|(position, &number)| positions[number as usize] = position);
        let members = rows.iter().zip(&positions).map(|(row, &position)| (row.entity, [position, row.name]));
        Rows::group(entities, members).write("members", out)
    }

    /// Compares up to about `budget` rows. `best_cosine` is that of a name that is already known.
    /// `take` gets each row whose cosine plus prior is above what it last returned.
    pub fn search(
        &self,
        probe: &Probe,
        (budget, stops, best_cosine): (usize, Stops, f32),
        min_cosine: f32,
        mut floor: f32,
        mut take: impl FnMut(u32, f32) -> f32,
    ) {
        const BINS: usize = 512;
        const BINS_PER_LEVEL: usize = 6;
        let (starts, vectors): (&[u32], &[Nibbles]) = (&self.cells, &self.vectors);
        // What the best rows of a list's first cell may score, as a bin. Each further cell promises less.
        let promise = |cosine: f32| {
            let levels = (CENTRE_WEIGHT * cosine + 1.0) / PRIOR_PER_LEVEL;
            ((levels * BINS_PER_LEVEL as f32) as usize).clamp(LEVELS * BINS_PER_LEVEL, BINS - 1)
        };
        let mut cosines = Vec::with_capacity(self.centres.len());
        probe.scan(&self.centres, f32::MIN, |list, cosine| cosines.push((list * LEVELS, cosine)));
        if cosines.len() > WHOLE_LISTS {
            cosines.select_nth_unstable_by(WHOLE_LISTS, |a, b| b.1.total_cmp(&a.1));
        }
        cosines.iter_mut().take(WHOLE_LISTS).for_each(|list| list.1 = f32::MAX);
        // Each list's first cell, its promise, and how many of its cells have been read.
        let mut lists: Vec<_> = cosines.into_iter().map(|(first, cosine)| (first, promise(cosine), 0)).collect();
        let mut sizes = [0; BINS];
        for &(first, promise, _) in &lists {
            for (level, cell) in starts[first..=first + LEVELS].windows(2).enumerate() {
                sizes[promise - BINS_PER_LEVEL * level] += (cell[1] - cell[0]) as usize;
            }
        }
        // The highest score so far, and its cosine.
        let mut best = (f32::MIN, 0.0_f32);
        for (share, enough) in stops.into_iter().chain([(1, 0.0)]) {
            let mut total = 0;
            let fills_budget = |size: &usize| {
                total += size;
                total >= budget / share
            };
            let least = sizes.iter().rposition(fills_budget).unwrap_or(0).min(BINS - LEVELS * BINS_PER_LEVEL);
            let mut cells = Vec::new();
            for (first, promise, read) in lists.iter_mut().filter(|list| list.1 >= least) {
                let end = LEVELS.min((*promise - least) / BINS_PER_LEVEL + 1);
                let rows = |level: usize| (starts[*first + level] as usize..starts[*first + level + 1] as usize, level);
                cells.extend((std::mem::replace(read, end)..end).map(rows).filter(|cell| !cell.0.is_empty()));
            }
            for (number, (rows, level)) in cells.iter().enumerate() {
                cells.get(number + 2).inspect(|later| nibbles::prefetch(&vectors[later.0.clone()]));
                let prior = PRIOR_PER_LEVEL * (LEVELS - 1 - level) as f32;
                probe.scan(&vectors[rows.clone()], min_cosine.max(floor - prior), |row, cosine| {
                    best = if cosine + prior > best.0 { (cosine + prior, cosine) } else { best };
                    floor = take((rows.start + row) as u32, cosine + prior);
                });
            }
            if best_cosine.max(best.1) >= enough && budget < vectors.len() {
                break;
            }
        }
    }
}

fn add_rows(index: &Index, id: u32, names: &[u32], model: &NameModel, rows: &mut Vec<Row>) {
    let (entity, mut mean, mut labels) = (index.entities.get(id), [0.0; DIMENSIONS], 0);
    let mut add = |vector: &Vector, name: u32, is_main: bool| {
        // Popularity runs from 0 to about 15, and its first steps say the most.
        let known = (entity.popularity().ln_1p() / 0.4).round() as usize;
        let level = (LEVELS - 1).saturating_sub(known.saturating_sub(usize::from(!is_main))) as u8;
        rows.push(Row { vector: Nibbles::new(vector, Nibbles::step(1.0)), entity: id, name, level });
    };
    for &number in names {
        let Some(vector) = model.embed(&text::name_key(&index.text_of(number))) else { continue };
        let origin = index.name(number).map_or(Origin::Title, |name| name.origin());
        add(&vector, number, origin == Origin::Title);
        if origin <= Origin::Label {
            mean.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
            labels += 1;
        }
    }
    if labels > 2 && make_unit(&mut mean) {
        add(&mean, MEAN, true);
    }
}

fn decoded(rows: &[&Row]) -> Vec<Vector> {
    let decode = |row: &&Row| {
        let mut vector = [0.0; DIMENSIONS];
        with_simd(
            #[inline(always)]
            || row.vector.add_to(&mut vector, Nibbles::step(1.0)),
        );
        vector
    };
    rows.par_iter().map(decode).collect()
}

fn matrix(vectors: &[Vector]) -> Matrix<'_> {
    Matrix { values: vectors.as_flattened(), dimensions: DIMENSIONS }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_budget_gives_an_exact_scan_and_a_small_one_finds_a_name_itself() {
        let home = Home::demo().unwrap();
        let model = NameModel::of(&home).unwrap();
        let lists = Lists::open(&home.bundle(Part::NameVectors).unwrap().unwrap(), &model).unwrap().unwrap();
        let mut random = fastrand::Rng::with_seed(7);
        for own in (0..50).map(|_| random.usize(..lists.vectors.len())) {
            let mut vector = [0.0; DIMENSIONS];
            lists.vectors[own].add_to(&mut vector, 1.0);
            make_unit(&mut vector);
            let probe = Probe::new(&vector);
            let found = |budget: usize| {
                let mut rows = std::collections::BTreeSet::new();
                lists.search(&probe, (budget, [(4, 0.9), (2, 0.8)], 0.0), 0.3, f32::MIN, |row, _| {
                    (rows.insert(row as usize), f32::MIN).1
                });
                rows
            };
            let (all, some) = (found(usize::MAX), found(1));
            for (row, cosine) in lists.vectors.iter().map(|row| probe.cosine(row)).enumerate() {
                assert!((cosine - 0.3).abs() < 1e-3 || all.contains(&row) == (cosine > 0.3));
            }
            assert!(some.contains(&own) && some.is_subset(&all));
        }
    }
}
