//! Tables whose rows differ in length.

use std::io;
use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::Pod;

use super::{Bundle, BundleWriter, Table};
use crate::Result;

/// Rows stored end to end: row `n` is `items[starts[n]..starts[n + 1]]`. A row that does not exist is empty.
pub struct Rows<T, Starts = Vec<u32>, Items = Vec<T>> {
    starts: Starts,
    items: Items,
    item: PhantomData<T>,
}

pub type MappedRows<T> = Rows<T, Table<u32>, Table<T>>;

impl<T, Starts: Deref<Target = [u32]>, Items: Deref<Target = [T]>> Rows<T, Starts, Items> {
    pub fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[T] {
        match self.starts.get(row as usize..row as usize + 2) {
            Some(&[start, end]) => self.items.get(start as usize..end as usize).unwrap_or_default(),
            _ => &[],
        }
    }

    pub fn iter<'a>(&'a self) -> impl Iterator<Item = &'a [T]> + Clone
    where
        T: 'a,
    {
        (0..self.len() as u32).map(|row| self.row(row))
    }
}

impl<Starts: Deref<Target = [u32]>, Items: Deref<Target = [u8]>> Rows<u8, Starts, Items> {
    pub fn text(&self, row: u32) -> &str {
        std::str::from_utf8(self.row(row)).unwrap_or_default()
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new(), item: PhantomData }
    }
}

impl<T: Pod> Rows<T> {
    /// Adds a row and returns its number.
    pub fn push(&mut self, row: &[T]) -> u32 {
        self.items.extend_from_slice(row);
        self.starts.push(u32::try_from(self.items.len()).unwrap_or(u32::MAX));
        self.starts.len() as u32 - 2
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// Copies `rows` into a table of their exact size. One that grew would take twice the memory while it moves.
    pub fn copy_from<'a>(rows: impl Iterator<Item = &'a [T]> + Clone) -> Self {
        let (row_count, item_count) = rows.clone().fold((0, 0), |sums, row| (sums.0 + 1, sums.1 + row.len()));
        let mut table = Self { items: Vec::with_capacity(item_count), ..Self::default() };
        table.starts.reserve_exact(row_count);
        rows.for_each(|row| _ = table.push(row));
        table
    }

    /// Sorts `(row, item)` pairs into `row_count` rows, keeping their order within a row.
    pub fn group(row_count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counting two places on leaves each row's start one place on, to serve as its cursor.
        let mut starts = vec![0_u32; row_count + 2];
        pairs.clone().for_each(|(row, _)| starts[row as usize + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut items = vec![T::zeroed(); starts[row_count + 1] as usize];
        pairs.for_each(|(row, item)| {
            let cursor = &mut starts[row as usize + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        starts.pop();
        Self { starts, items, item: PhantomData }
    }

    /// Whether the rows hold more items than their 32-bit offsets can reach.
    pub fn has_overflowed(&self) -> bool {
        self.items.len() >= u32::MAX as usize
    }

    pub fn write(&self, name: &str, out: &mut BundleWriter) -> io::Result<()> {
        if self.has_overflowed() {
            return Err(io::Error::other(format!("table '{name}' is over the limit of 2^32 items")));
        }
        out.table(&format!("{name}.starts"), &self.starts)?;
        out.table(name, &self.items)
    }
}

impl<T: Pod, Row: AsRef<[T]>> FromIterator<Row> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(source: I) -> Self {
        let mut rows = Self::default();
        for row in source {
            rows.push(row.as_ref());
        }
        rows
    }
}

impl<T: Pod> MappedRows<T> {
    pub fn open(bundle: &Bundle, name: &str) -> Result<Self> {
        Ok(Self { starts: bundle.table(&format!("{name}.starts"))?, items: bundle.table(name)?, item: PhantomData })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_every_pair_in_order() {
        let mut random = fastrand::Rng::with_seed(2);
        let pairs: Vec<(u32, u32)> = (0..500).map(|item| (random.u32(..40), item)).collect();
        let rows = Rows::group(50, pairs.iter().copied());
        assert_eq!(rows.len(), 50);
        for row in 0..60 {
            let expected: Vec<u32> = pairs.iter().filter(|pair| pair.0 == row).map(|pair| pair.1).collect();
            assert_eq!(rows.row(row), expected);
        }
    }
}
