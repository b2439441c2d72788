//! The memory limit of a problem.

use std::alloc::System;

use cap::Cap;

use crate::report::text::rounded;

/// The program's allocator, which fails an allocation that would pass its limit.
pub type Allocator = Cap<System>;

const MEGABYTE: usize = 1 << 20;
const GIGABYTE: usize = 1 << 30;

/// Half of the memory that the machine, or the container or job we are in, has. It does not depend
/// on `--jobs`, because answers must not.
pub fn default_limit() -> usize {
    const WHEN_UNKNOWN: u64 = 8 << 30;
    usize::try_from(available().unwrap_or(WHEN_UNKNOWN) / 2).unwrap_or(usize::MAX)
}

#[cfg(target_os = "linux")]
fn available() -> Option<u64> {
    use std::fs::read_to_string;
    use std::path::Path;

    let machine = rustix::system::sysinfo();
    let physical = (machine.totalram as usize as u64).saturating_mul(machine.mem_unit.into());
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let limits = Path::new(group).ancestors().filter_map(|group| {
        read_to_string(Path::new("/sys/fs/cgroup").join(group).join("memory.max")).ok()?.trim().parse().ok()
    });
    limits.chain([physical]).min()
}

#[cfg(not(target_os = "linux"))]
fn available() -> Option<u64> {
    None
}

/// How much of `limit` the engines may plan for; the rest is for the problem itself and its record.
pub fn engines_share(limit: usize) -> usize {
    limit / 4 * 3
}

/// Reads a size like `512M` or `1.5GB`. A bare number is megabytes.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match unit.to_ascii_lowercase().as_str() {
        "k" | "kb" | "kib" => Some(1024.0),
        "" | "m" | "mb" | "mib" => Some(MEGABYTE as f64),
        "g" | "gb" | "gib" => Some(GIGABYTE as f64),
        "t" | "tb" | "tib" => Some(GIGABYTE as f64 * 1024.0),
        _ => None,
    };
    match number.trim().parse::<f64>().ok().zip(factor).map(|(number, factor)| (number * factor) as usize) {
        Some(bytes) if bytes >= MEGABYTE => Ok(bytes),
        _ => Err("give a size of at least 1M, like 512M or 4G".to_owned()),
    }
}

/// The message of a problem that would pass `limit`.
pub fn exceeded(file: &str, limit: usize) -> String {
    let (unit, name) = if limit >= GIGABYTE { (GIGABYTE, "GB") } else { (MEGABYTE, "MB") };
    let limit = rounded(limit as f64 / unit as f64, 3);
    format!("{file} needs more than the memory limit of {limit} {name}; see --memory-limit")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_with_or_without_a_unit() {
        let sizes = ["512", "512M", "0.5 GB", "524288k"].map(parse_size);
        assert!(sizes.iter().all(|size| *size == Ok(512 * MEGABYTE)), "{sizes:?}");
        assert!(["", "0", "-1G", "nan", "12 parsecs"].iter().all(|text| parse_size(text).is_err()));
    }
}
