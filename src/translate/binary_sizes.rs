//! Checks that a `.bin` or `.fifu` file holds what its header announces.
//!
//! finalfusion allocates whatever a header asks for, and a failed allocation ends the process.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use crate::files::Reader;

const MAX_NGRAM_LENGTH: u64 = 64;

pub struct Sizes {
    reader: BufReader<Reader>,
    position: u64,
}

impl Sizes {
    pub fn of(reader: Reader) -> Self {
        Self { reader: BufReader::with_capacity(1 << 20, reader), position: 0 }
    }

    pub fn check_fasttext(mut self) -> io::Result<()> {
        // The magic number, the version and nine settings come before the lengths of n-grams.
        self.skip(&[44])?;
        self.check_ngram_lengths()?;
        let [_, _, words, _, _, _, _] = self.numbers([4, 8, 4, 4, 4, 8, 8])?;
        for _ in 0..words {
            self.reader.skip_until(0)?;
            self.skip(&[9])?;
        }
        // finalfusion refuses a quantised model by itself.
        let [is_quantised, rows, columns] = self.numbers([1, 8, 8])?;
        if is_quantised == 1 { Ok(()) } else { self.skip(&[rows.max(1), columns.max(1), 4]) }
    }

    pub fn check_fifu(mut self) -> io::Result<()> {
        let [_, _, chunks] = self.numbers([4, 4, 4])?;
        self.skip(&[chunks, 4])?;
        while !self.reader.fill_buf()?.is_empty() {
            // The kinds of chunk are finalfusion's `ChunkIdentifier`.
            match self.numbers([4, 8])? {
                [kind @ (1 | 3 | 7 | 8), _] => {
                    let [words, ngrams] = self.numbers([8, if kind == 8 { 8 } else { 0 }])?;
                    if kind != 1 {
                        self.check_ngram_lengths()?;
                    }
                    self.skip(&[if matches!(kind, 3 | 7) { 4 } else { 0 }])?;
                    self.skip_strings(words, 0)?;
                    self.skip_strings(ngrams, 8)?;
                }
                [9, _] => {
                    self.check_ngram_lengths()?;
                    self.skip(&[16])?;
                    self.skip_strings(2, 0)?;
                }
                [kind @ (2 | 6), _] => {
                    let [rows, columns, _] = self.numbers([8, if kind == 2 { 4 } else { 0 }, 4])?;
                    self.skip(&[4 - self.position % 4])?;
                    self.skip(&[rows, columns.max(1), 4])?;
                }
                [4, _] => {
                    let [is_projected, has_norms, codes, width, centroids, rows, _] =
                        self.numbers([4, 4, 4, 4, 4, 8, 8])?;
                    let padding = [4 - self.position % 4];
                    let tables: [&[u64]; 5] = [
                        &padding,
                        &[is_projected.min(1), width, width, 4],
                        &[centroids, width, 4],
                        &[has_norms.min(1), rows, 4],
                        &[rows, codes],
                    ];
                    tables.into_iter().try_for_each(|factors| self.skip(factors))?;
                }
                [_, length] => self.skip(&[length])?,
            }
        }
        Ok(())
    }

    fn check_ngram_lengths(&mut self) -> io::Result<()> {
        let are_sane = self.numbers([4, 4])?.iter().all(|&length| length <= MAX_NGRAM_LENGTH);
        are_sane.then_some(()).ok_or(ErrorKind::UnexpectedEof.into())
    }

    /// Little-endian numbers of so many bytes each.
    fn numbers<const N: usize>(&mut self, sizes: [usize; N]) -> io::Result<[u64; N]> {
        let mut all = [[0; 8]; N];
        all.iter_mut().zip(sizes).try_for_each(|(bytes, size)| self.reader.read_exact(&mut bytes[..size]))?;
        self.position += sizes.iter().sum::<usize>() as u64;
        Ok(all.map(u64::from_le_bytes))
    }

    fn skip_strings(&mut self, count: u64, bytes_after_each: u64) -> io::Result<()> {
        (0..count).try_for_each(|_| self.numbers([4]).and_then(|[length]| self.skip(&[length + bytes_after_each])))
    }

    /// Skips the product of `factors` in bytes.
    fn skip(&mut self, factors: &[u64]) -> io::Result<()> {
        let bytes = factors.iter().fold(1_u64, |product, &factor| product.saturating_mul(factor));
        let skipped = io::copy(&mut self.reader.by_ref().take(bytes), &mut io::sink())?;
        self.position += skipped;
        (skipped == bytes).then_some(()).ok_or(ErrorKind::UnexpectedEof.into())
    }
}
