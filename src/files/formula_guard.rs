//! The apostrophe that keeps a CSV cell from running as a formula in a spreadsheet.

/// Whether a spreadsheet could evaluate `cell` to anything but a number.
pub fn is_formula(cell: &str) -> bool {
    let is_arithmetic = cell.chars().all(|c| c.is_ascii_digit() || " +-().,/".contains(c));
    let is_number = || cell.trim().parse().is_ok_and(f64::is_finite);
    cell.starts_with(['\t', '\r'])
        || (cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_arithmetic && !is_number())
}

/// A cell that already looks guarded gets a further apostrophe, so that [`remove_guard`] is the exact inverse.
pub fn add_guard(cell: String) -> String {
    if is_formula(cell.trim_start_matches('\'')) { format!("'{cell}") } else { cell }
}

pub fn remove_guard(cell: &mut String) {
    if cell.starts_with('\'') && is_formula(cell.trim_start_matches('\'')) {
        cell.remove(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guarded_cells_are_no_formulas_and_round_trip() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let cell: String =
                (0..random.usize(..5)).filter_map(|_| random.choice(*b"'=+-@ \t1(e").map(char::from)).collect();
            let mut guarded = add_guard(cell.clone());
            assert!(!is_formula(&guarded), "{guarded:?}");
            remove_guard(&mut guarded);
            assert_eq!(guarded, cell);
        }
    }
}
