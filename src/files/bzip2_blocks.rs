//! Decompressing bzip2 on all cores.
//!
//! A stream's blocks are independent, but start at any bit. Each is found by its magic number and wrapped as a stream
//! of its own, which the library decodes and checks.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

const BLOCK_MAGIC: u64 = 0x3141_5926_5359;
const END_MAGIC: u64 = 0x1772_4538_5090;
const MAGIC_BITS: usize = 48;
const CRC_BITS: usize = 32;
const HEADER: &[u8; 4] = b"BZh9";
/// No compressed block is longer.
const MAX_SEGMENT_BYTES: usize = 4 << 20;

/// The bits from one magic number to the next.
struct Segment {
    bytes: Vec<u8>,
    /// Within `bytes`.
    bits: std::ops::Range<usize>,
}

fn read_bits(bytes: &[u8], start: usize, count: usize) -> u64 {
    let window = (0..8).fold(0, |window, offset| window << 8 | u64::from(*bytes.get(start / 8 + offset).unwrap_or(&0)));
    window << (start % 8) >> (64 - count)
}

impl Segment {
    fn is_block(&self) -> bool {
        read_bits(&self.bytes, self.bits.start, MAGIC_BITS) == BLOCK_MAGIC
    }

    fn get_crc(&self) -> u32 {
        read_bits(&self.bytes, self.bits.start + MAGIC_BITS, CRC_BITS) as u32
    }

    fn join(&self, next: &Self) -> Self {
        let bytes = [&self.bytes[..self.bits.end / 8], &next.bytes].concat();
        Self { bytes, bits: self.bits.start..self.bits.end + next.bits.len() }
    }

    fn decode(&self) -> io::Result<Vec<u8>> {
        let (mut stream, tail_count) = (HEADER.to_vec(), self.bits.len() % 8);
        let tail_start = self.bits.end - tail_count;
        stream.extend((self.bits.start..tail_start).step_by(8).map(|bit| read_bits(&self.bytes, bit, 8) as u8));
        // The checksum of a stream with one block is that of the block.
        let tail = u128::from(read_bits(&self.bytes, tail_start, 8) >> (8 - tail_count));
        let end = (tail << MAGIC_BITS | u128::from(END_MAGIC)) << CRC_BITS | u128::from(self.get_crc());
        stream.extend((end << (128 - tail_count - MAGIC_BITS - CRC_BITS)).to_be_bytes());
        let mut decoded = Vec::with_capacity(1 << 20);
        bzip2::bufread::BzDecoder::new(&stream[..]).read_to_end(&mut decoded).map(|_| decoded)
    }
}

type Decoding = JoinHandle<io::Result<Vec<u8>>>;

/// Reads any number of concatenated streams.
pub struct ParallelBzDecoder<R> {
    input: BufReader<R>,
    /// The input from the byte in which the current segment starts, and that segment's first bit.
    buffer: Vec<u8>,
    first_bit: Option<usize>,
    /// The last eight bytes of the input.
    window: u64,
    is_exhausted: bool,
    pending: VecDeque<(Arc<Segment>, Option<Decoding>)>,
    /// Of the current stream's blocks so far, or `None` after a stream's end.
    stream_crc: Option<u32>,
    decoded: Cursor<Vec<u8>>,
}

fn report_damage(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("bzip2: {cause}"))
}

impl<R: Read> ParallelBzDecoder<R> {
    pub fn new(input: R) -> Self {
        let (buffer, pending, decoded) = Default::default();
        let input = BufReader::with_capacity(1 << 16, input);
        Self { input, buffer, first_bit: None, window: 0, is_exhausted: false, pending, stream_crc: Some(0), decoded }
    }

    /// Reads up to the next magic number, and starts to decode the segment before it.
    fn scan_segment(&mut self) -> io::Result<()> {
        let (mut end_bit, mut window) = (None, self.window);
        while end_bit.is_none() && !self.is_exhausted {
            let (chunk, mut magic_shift) = (self.input.fill_buf()?, 0);
            let ends_magic = |&byte: &u8| {
                window = window << 8 | u64::from(byte);
                let is_magic =
                    |shift: &usize| matches!(window >> shift & ((1 << MAGIC_BITS) - 1), BLOCK_MAGIC | END_MAGIC);
                (0..8).find(is_magic).map(|shift| magic_shift = shift).is_some()
            };
            let found = chunk.iter().position(ends_magic);
            let count = found.map_or(chunk.len(), |index| index + 1);
            self.buffer.extend(&chunk[..count]);
            self.input.consume(count);
            end_bit = found.map(|_| (8 * self.buffer.len()).saturating_sub(MAGIC_BITS + magic_shift));
            self.is_exhausted = count == 0;
            if self.buffer.len() > MAX_SEGMENT_BYTES {
                return Err(report_damage("a block is too long"));
            }
        }
        self.window = window;
        let end_bit = end_bit.unwrap_or(8 * self.buffer.len());
        let rest = self.buffer[end_bit / 8..].to_vec();
        let bytes = std::mem::replace(&mut self.buffer, rest);
        let Some(first_bit) = self.first_bit.replace(end_bit % 8) else {
            let is_valid = end_bit == 8 * HEADER.len() || self.is_exhausted;
            return if is_valid { Ok(()) } else { Err(report_damage("no block follows the header")) };
        };
        let segment = Arc::new(Segment { bytes, bits: first_bit..end_bit.max(first_bit) });
        let shared = Arc::clone(&segment);
        let decoding = segment.is_block().then(|| Builder::new().spawn(move || shared.decode())).transpose()?;
        self.pending.push_back((segment, decoding));
        Ok(())
    }

    fn decode_next_block(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            while !self.is_exhausted && self.pending.len() <= rayon::current_num_threads() + 1 {
                self.scan_segment()?;
            }
            let Some((segment, decoding)) = self.pending.pop_front() else {
                return self.stream_crc.map_or(Ok(None), |_| Err(ErrorKind::UnexpectedEof.into()));
            };
            let (crc, is_last) = (self.stream_crc.take().unwrap_or(0), self.pending.is_empty());
            let Some(decoding) = decoding else {
                let expected_bits = MAGIC_BITS + CRC_BITS + if is_last { 0 } else { 8 * HEADER.len() };
                match segment.bits.len().checked_sub(expected_bits) {
                    None if is_last => return Err(ErrorKind::UnexpectedEof.into()),
                    Some(0..8) if segment.get_crc() == crc => continue,
                    _ => return Err(report_damage("a stream has a wrong checksum, or is followed by other data")),
                }
            };
            self.stream_crc = Some(crc.rotate_left(1) ^ segment.get_crc());
            return match decoding.join().map_err(|_| report_damage("a block is malformed"))? {
                _ if is_last => Err(ErrorKind::UnexpectedEof.into()),
                Ok(decoded) => Ok(Some(decoded)),
                // Compressed data may have a magic number by chance.
                Err(error) => (self.pending.pop_front().and_then(|(next, _)| segment.join(&next).decode().ok()))
                    .map(Some)
                    .ok_or_else(|| report_damage(&error.to_string())),
            };
        }
    }
}

impl<R: Read> Read for ParallelBzDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() {
            let Some(block) = self.decode_next_block()? else { break };
            self.decoded = Cursor::new(block);
        }
        self.decoded.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compress(bytes: &[u8]) -> Vec<u8> {
        let mut compressed = Vec::new();
        bzip2::read::BzEncoder::new(bytes, bzip2::Compression::fast()).read_to_end(&mut compressed).unwrap();
        compressed
    }

    fn decompress(compressed: &[u8]) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        ParallelBzDecoder::new(compressed).read_to_end(&mut bytes).map(|_| bytes)
    }

    #[test]
    fn concatenated_streams_round_trip() {
        let mut random = fastrand::Rng::with_seed(3);
        let parts = [950_000, 0, 1, 230_000].map(|length| Vec::from_iter((0..length).map(|_| random.u8(b'a'..b'k'))));
        assert!(decompress(&parts.each_ref().map(|part| compress(part)).concat()).unwrap() == parts.concat());
    }

    #[test]
    fn every_truncation_and_bit_flip_is_detected() {
        let text = b"<a> <b> <c> .\n".repeat(20);
        let compressed = compress(&text);
        for length in HEADER.len()..compressed.len() {
            assert_eq!(decompress(&compressed[..length]).unwrap_err().kind(), ErrorKind::UnexpectedEof, "{length}");
        }
        for bit in 8 * HEADER.len()..8 * compressed.len() {
            let mut damaged = compressed.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(decompress(&damaged).ok().is_none_or(|decoded| decoded == text), "{bit}");
        }
        assert!(decompress(&[&compressed[..], b"garbage"].concat()).is_err());
    }

    #[test]
    fn a_block_that_was_split_decodes_when_joined() {
        let compressed = compress(b"some text, and some more text");
        let end = (0..8 * compressed.len()).find(|&bit| read_bits(&compressed, bit, MAGIC_BITS) == END_MAGIC).unwrap();
        let first = Segment { bytes: compressed.clone(), bits: 32..203 };
        let second = Segment { bytes: compressed[25..].to_vec(), bits: 3..end - 200 };
        assert!(first.decode().is_err());
        assert_eq!(first.join(&second).decode().unwrap(), b"some text, and some more text");
    }
}
