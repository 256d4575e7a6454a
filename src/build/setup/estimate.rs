//! What a set-up costs in download, disk, memory and time.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::plan::{PlannedFile, megabytes};
use super::sources::Role;
use crate::files::download;
use crate::{Error, Result};

/// What a byte of a compressed dump costs, by a word of its name: bytes of the home, bytes of memory, and microseconds of
/// one core. Those of the files of today's Wikipedia are fitted to the benchmark's step `full_size`.
const DUMP_COSTS: [(&str, [f64; 3]); 8] = [
    ("langlinks", [8.0, 4.5, 0.9]),
    ("redirect.sql", [8.0, 4.5, 0.9]),
    ("anchor", [0.1, 0.15, 0.75]),
    ("labels", [8.0, 8.0, 2.0]),
    ("redirects", [4.0, 4.0, 1.5]),
    ("disambiguations", [4.0, 4.0, 1.5]),
    ("abstracts", [3.5, 1.7, 0.2]),
    ("links", [1.0, 2.0, 0.8]),
];
const OTHER_DUMP_COSTS: [f64; 3] = [0.25, 0.2, 0.1];
/// The same for a whole pack and for the encoder.
const PACK_COSTS: [f64; 3] = [4e7, 1e9, 1e8];
const ENCODER_COSTS: [f64; 3] = [5.6e8, 1e9, 2e7];
/// Wikimedia limits a connection to about this.
const DOWNLOAD_BYTES_PER_SECOND: u64 = 5_000_000;

/// About what a set-up still has to spend.
#[derive(Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// What is left to fetch.
    pub download_bytes: u64,
    /// How much more of the disk the downloads and the new parts need.
    pub disk_bytes: u64,
    /// The peak while building.
    pub memory_bytes: u64,
    /// For downloading at 5 MB/s, and building on this machine's cores.
    pub seconds: u64,
}

impl Estimate {
    /// `will_build` tells whether the files of a role make a new part.
    pub(super) fn new(files: &[PlannedFile], will_build: impl Fn(Role) -> bool) -> Self {
        let remaining =
            |file: &PlannedFile| file.bytes.unwrap_or(0).saturating_sub(download::partial_bytes(&file.path));
        let download_bytes = files.iter().filter(|file| !file.present).map(remaining).fold(0, u64::saturating_add);
        let ([mut disk, mut index_memory, mut microseconds], mut other_memory) = ([0.0; 3], 0.0_f64);
        for file in files.iter().filter(|file| will_build(file.role)) {
            let (name, bytes) = (file.get_name(), file.bytes.unwrap_or(0) as f64);
            let dump_costs =
                DUMP_COSTS.iter().find(|each| name.contains(each.0)).map_or(OTHER_DUMP_COSTS, |each| each.1);
            let costs = match file.role {
                Role::Dump => dump_costs.map(|cost| cost * bytes),
                Role::Vectors(_) => PACK_COSTS.map(|cost| cost * (bytes / 4.6e8).min(1.0)),
                Role::Encoder if name.ends_with(".safetensors") => ENCODER_COSTS,
                _ => continue,
            };
            (disk, microseconds) = (disk + costs[0], microseconds + costs[2]);
            // The parts are built one after another.
            if file.role == Role::Dump { index_memory += costs[1] } else { other_memory = other_memory.max(costs[1]) }
        }
        // Much of a build runs on one thread.
        let speedup = (rayon::current_num_threads() as f64).sqrt();
        Self {
            download_bytes,
            disk_bytes: download_bytes.saturating_add(disk as u64),
            memory_bytes: other_memory.max(index_memory) as u64,
            seconds: download_bytes / DOWNLOAD_BYTES_PER_SECOND + (microseconds / 1e6 / speedup).ceil() as u64,
        }
    }

    pub(super) fn describe(&self) -> [String; 4] {
        let duration = indicatif::HumanDuration(Duration::from_secs(self.seconds.min(u32::MAX.into()))).to_string();
        [
            format!("{:>12}  to download", megabytes(self.download_bytes)),
            format!("{:>12}  of disk, with the downloads", megabytes(self.disk_bytes)),
            format!("{:>12}  of memory", megabytes(self.memory_bytes)),
            format!("{duration:>12}  in all, at 5 MB/s"),
        ]
    }

    /// Fails if the downloads or the new parts will not fit.
    pub(super) fn check_disk(&self, home: &Path, downloads: &Path) -> Result<()> {
        let separate_bytes = if downloads.starts_with(home) { 0 } else { self.download_bytes };
        for (directory, required) in [(home, self.disk_bytes - separate_bytes), (downloads, separate_bytes)] {
            let directory = std::path::absolute(directory).map_err(Error::io("find", directory))?;
            let free = directory.ancestors().find_map(|above| fs4::available_space(above).ok()).unwrap_or(u64::MAX);
            if free < required {
                let cause =
                    format!("the disk has {} free, and about {} are needed", megabytes(free), megabytes(required));
                return Err(Error::home(&directory, cause, "free some space, or choose another `home` or `downloads`"));
            }
        }
        Ok(())
    }
}
