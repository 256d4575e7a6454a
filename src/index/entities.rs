//! The stored entities: those of the last build, and over them those that updates have touched.

use std::cmp::Ordering;
use std::io;
use std::ops::Range;

use indexmap::IndexSet;

use super::base::SmallLog;
use crate::Result;
use crate::home::{Bundle, BundleWriter, MappedRows, Table};
use crate::kb::{Counts, Details, Kind, Naming, StoredValues, iri};

/// A row for each entity of one layer.
pub struct EntityTables {
    pub keys: MappedRows<u8>,
    pub labels: MappedRows<u8>,
    pub abstracts: MappedRows<u8>,
    pub types: MappedRows<u32>,
    pub links: MappedRows<u32>,
    pub backlinks: MappedRows<u32>,
    pub facts: MappedRows<[u32; 2]>,
    pub properties: MappedRows<u8>,
    pub values: Option<StoredValues>,
    pub popularities: Table<SmallLog>,
    pub centralities: [Table<f32>; 2],
    redirect_counts: Table<u32>,
    anchor_counts: Table<u32>,
    /// Format version 1 has none.
    language_counts: Option<Table<u32>>,
    given: Table<f32>,
    /// Hashes in order, and the entity of each.
    redirects: (Table<u64>, Table<u32>),
    /// The rows of each kind among the entities that this layer adds. They are in order of URI.
    pub(super) kinds: [Range<u32>; 3],
}

impl EntityTables {
    /// The first `known` rows are entities of the layer below.
    pub(super) fn write(
        naming: &Naming,
        mut details: Details,
        popularities: &[SmallLog],
        known: usize,
        out: &mut BundleWriter,
    ) -> io::Result<()> {
        let start =
            |kind: usize| (known + naming.kinds[known..].partition_point(|&each| (each as usize) < kind)) as u32;
        out.json("entity.kinds", &[0, 1, 2].map(|kind| start(kind)..start(kind + 1)))?;
        naming.keys.write("entity.keys", out)?;
        naming.labels.write("entity.labels", out)?;
        details.abstracts.write("entity.abstracts", out)?;
        details.types.write("entity.types", out)?;
        details.links.write("entity.links", out)?;
        details.backlinks.write("entity.backlinks", out)?;
        details.facts.write("entity.facts", out)?;
        details.properties.write("properties", out)?;
        std::mem::take(&mut details.values).write(out)?;
        out.table("entity.popularities", popularities)?;
        out.table("entity.pageranks", &details.centralities[0])?;
        out.table("entity.authorities", &details.centralities[1])?;
        let mut column = |name: &str, bits: fn(&Counts) -> u32| {
            let end = details.counts.iter().rposition(|counts| bits(counts) != 0).map_or(0, |last| last + 1);
            out.table(name, &details.counts[..end].iter().map(bits).collect::<Vec<_>>())
        };
        column("entity.redirect_counts", |counts| counts.redirects)?;
        column("entity.anchor_counts", |counts| counts.anchors)?;
        column("entity.language_counts", |counts| counts.languages)?;
        column("entity.given", |counts| counts.given.to_bits())?;
        details.redirects.sort_unstable();
        let (hashes, entities): (Vec<u64>, Vec<u32>) = details.redirects.into_iter().unzip();
        out.table("redirect.hashes", &hashes)?;
        out.table("redirect.entities", &entities)
    }

    fn open(bundle: &Bundle) -> Result<Self> {
        Ok(Self {
            keys: MappedRows::open(bundle, "entity.keys")?,
            labels: MappedRows::open(bundle, "entity.labels")?,
            abstracts: MappedRows::open(bundle, "entity.abstracts")?,
            types: MappedRows::open(bundle, "entity.types")?,
            links: MappedRows::open(bundle, "entity.links")?,
            backlinks: MappedRows::open(bundle, "entity.backlinks")?,
            facts: MappedRows::open(bundle, "entity.facts")?,
            properties: MappedRows::open(bundle, "properties")?,
            values: StoredValues::open(bundle)?,
            popularities: bundle.table("entity.popularities")?,
            centralities: [bundle.table("entity.pageranks")?, bundle.table("entity.authorities")?],
            redirect_counts: bundle.table("entity.redirect_counts")?,
            anchor_counts: bundle.table("entity.anchor_counts")?,
            language_counts: bundle
                .has("entity.language_counts")
                .then(|| bundle.table("entity.language_counts"))
                .transpose()?,
            given: bundle.table("entity.given")?,
            redirects: (bundle.table("redirect.hashes")?, bundle.table("redirect.entities")?),
            kinds: bundle.json("entity.kinds")?,
        })
    }

    pub fn counts(&self, row: u32) -> Counts {
        let row = row as usize;
        Counts {
            redirects: self.redirect_counts.get(row).copied().unwrap_or(0),
            anchors: self.anchor_counts.get(row).copied().unwrap_or(0),
            languages: self.language_counts.as_ref().and_then(|counts| counts.get(row)).copied().unwrap_or(0),
            given: self.given.get(row).copied().unwrap_or(0.0),
        }
    }

    #[inline]
    fn kind(&self, row: u32) -> Kind {
        Kind::ALL[usize::from(row >= self.kinds[1].start) + usize::from(row >= self.kinds[2].start)]
    }

    pub(super) fn row_of(&self, key: &str) -> Option<u32> {
        self.kinds.iter().find_map(|range| {
            let (mut low, mut high) = (range.start, range.end);
            while low < high {
                let middle = low.midpoint(high);
                match iri::compare(self.keys.row(middle), key.as_bytes()) {
                    Ordering::Less => low = middle + 1,
                    Ordering::Equal => return Some(middle),
                    Ordering::Greater => high = middle,
                }
            }
            None
        })
    }

    pub(super) fn redirect(&self, key: &str) -> Option<u32> {
        self.redirects.1.get(self.redirects.0.binary_search(&iri::hash(key)).ok()?).copied()
    }
}

pub(super) struct Overlay {
    pub(super) tables: EntityTables,
    /// The number of each row's entity, rising. New entities are numbered after those of the build.
    pub(super) ids: Table<u32>,
    /// A bit for each entity of the build that is deleted, or has a row here.
    hidden: Table<u64>,
}

pub struct Entities {
    pub(super) built: EntityTables,
    pub(super) built_count: u32,
    pub(super) overlay: Option<Overlay>,
}

impl Entities {
    /// The target of a redirect that an update has removed.
    pub(super) const NOWHERE: u32 = u32::MAX;

    pub(super) fn open(built: &Bundle, overlay: Option<&Bundle>) -> Result<Self> {
        let open = |bundle: &Bundle| {
            Ok(Overlay {
                tables: EntityTables::open(bundle)?,
                ids: bundle.table("ids")?,
                hidden: bundle.table("hidden")?,
            })
        };
        let built = EntityTables::open(built)?;
        Ok(Self { built_count: built.keys.len() as u32, built, overlay: overlay.map(open).transpose()? })
    }

    pub fn built_count(&self) -> u32 {
        self.built_count
    }

    /// The names of all properties: columns of tables, and URIs.
    pub fn properties(&self) -> IndexSet<&str> {
        let layers = [&self.built].into_iter().chain(self.overlay.as_ref().map(|overlay| &overlay.tables));
        let lists =
            layers.flat_map(|tables| tables.values.iter().map(|values| &values.properties).chain([&tables.properties]));
        lists.flat_map(|names| (0..names.len() as u32).map(|row| names.text(row))).collect()
    }

    /// Whether the build had the texts of links.
    pub fn have_anchors(&self) -> bool {
        !self.built.anchor_counts.is_empty()
    }

    pub(super) fn updated_redirect(&self, key: &str) -> Option<u32> {
        self.overlay.as_ref()?.tables.redirect(key)
    }

    /// Whether the build's names of this entity no longer count.
    #[inline]
    pub fn is_hidden(&self, id: u32) -> bool {
        let bits = self.overlay.as_ref().and_then(|overlay| overlay.hidden.get(id as usize / 64));
        bits.is_some_and(|bits| bits >> (id % 64) & 1 == 1)
    }

    pub fn exists(&self, id: u32) -> bool {
        (id < self.built_count && !self.is_hidden(id)) || self.updated_row(id).is_some()
    }

    #[inline]
    pub(super) fn row(&self, id: u32) -> (&EntityTables, u32) {
        let is_updated = self.overlay.is_some() && (id >= self.built_count || self.is_hidden(id));
        is_updated.then(|| self.updated_row(id)).flatten().unwrap_or((&self.built, id))
    }

    #[inline]
    pub(super) fn kind(&self, id: u32) -> Kind {
        let (tables, row) = if id < self.built_count { (&self.built, id) } else { self.row(id) };
        tables.kind(row)
    }

    fn updated_row(&self, id: u32) -> Option<(&EntityTables, u32)> {
        let overlay = self.overlay.as_ref()?;
        Some((&overlay.tables, overlay.ids.binary_search(&id).ok()? as u32))
    }
}
