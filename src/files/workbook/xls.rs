//! Excel's binary .xls ([MS-XLS], BIFF5 and BIFF8). calamine would allocate the rectangle around all cells, and omits
//! number formats and hidden rows.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{ExcelDateTime, ExcelDateTimeType};
use encoding_rs::{Encoding, WINDOWS_1252};
use ssfmt::NumberFormat;

use super::grid::{Grid, Position, SheetEntry, SheetError, Workbook};
use super::value::{Value, parse_number_format};

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const DATE_1904: u16 = 0x0022;
const FILE_PASS: u16 = 0x002f;
const CONTINUE: u16 = 0x003c;
const CODE_PAGE: u16 = 0x0042;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00bd;
const RICH_STRING: u16 = 0x00d6;
const XF: u16 = 0x00e0;
const MERGE_CELLS: u16 = 0x00e5;
const SST: u16 = 0x00fc;
const LABEL_SST: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const BOOL_ERR: u16 = 0x0205;
const STRING: u16 = 0x0207;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;
const BIFF8: u16 = 0x0600;

#[derive(Clone, Default)]
struct CellFormat {
    number_format: Option<NumberFormat>,
    date_type: Option<ExcelDateTimeType>,
}

#[derive(Default)]
pub struct XlsWorkbook {
    stream: Vec<u8>,
    sheets: Vec<SheetEntry>,
    sheet_offsets: Vec<usize>,
    shared_strings: Vec<String>,
    /// The format id of each XF record.
    format_ids: Vec<u16>,
    formats: BTreeMap<u16, CellFormat>,
    /// `None` in BIFF8, whose strings are Unicode.
    encoding: Option<&'static Encoding>,
    is_1904: bool,
}

/// A record's data, followed by that of its CONTINUE records.
struct Record<'a> {
    kind: u16,
    data: &'a [u8],
    following: &'a [u8],
}

impl XlsWorkbook {
    pub fn open(bytes: &[u8]) -> Result<Self, SheetError> {
        let (mut file, mut stream) = (cfb::CompoundFile::open(Cursor::new(bytes))?, Vec::new());
        let name = if file.exists("Workbook") { "Workbook" } else { "Book" };
        file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut stream)?;
        let mut workbook = Self::default();
        let mut next = Record::parse(&stream)?;
        while next.kind != EOF {
            workbook.read_global(&mut next)?;
            next = Record::parse(next.following)?;
        }
        for &id in &workbook.format_ids {
            // The other built-in date formats depend on the locale, and have no code.
            let is_local_date = matches!(id, 27..=36 | 50..=58);
            let code = ssfmt::format_code_from_id(id.into()).or(is_local_date.then_some("yyyy-mm-dd"));
            workbook.formats.entry(id).or_insert_with(|| CellFormat::parse(code.unwrap_or("General")));
        }
        Ok(Self { stream, ..workbook })
    }

    fn read_global(&mut self, record: &mut Record) -> Result<(), SheetError> {
        match record.kind {
            BOF => self.encoding = (record.read_u16()? != BIFF8).then_some(WINDOWS_1252),
            FILE_PASS => return Err(SheetError::Malformed("it is encrypted".to_owned())),
            CODE_PAGE if self.encoding.is_some() => {
                self.encoding = codepage::to_encoding(record.read_u16()?).or(self.encoding)
            }
            DATE_1904 => self.is_1904 = record.read_u16()? == 1,
            XF => self.format_ids.push(record.read_u16().and_then(|_font| record.read_u16())?),
            FORMAT => {
                let id = record.read_u16()?;
                let length = if self.encoding.is_some() { record.read::<1>()?[0].into() } else { record.read_u16()? };
                self.formats.insert(id, CellFormat::parse(&record.read_characters(length, self.encoding)?));
            }
            BOUND_SHEET => {
                let (offset, [visibility, sheet_type, length]) = (u32::from_le_bytes(record.read()?), record.read()?);
                let name = record.read_characters(length.into(), self.encoding)?;
                if sheet_type == 0 {
                    self.sheets.push(SheetEntry { name, is_visible: visibility & 3 == 0 });
                    self.sheet_offsets.push(offset as usize);
                }
            }
            SST => {
                record.read::<8>()?;
                while record.has_data() {
                    self.shared_strings.push(record.read_string(None)?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn convert_number(&self, number: f64, xf_index: u16) -> Value {
        match self.format_ids.get(usize::from(xf_index)).and_then(|id| self.formats.get(id)) {
            Some(CellFormat { date_type: Some(date_type), .. }) => {
                Value::from_serial_date(ExcelDateTime::new(number, *date_type, self.is_1904))
            }
            format => Value::from_formatted_number(number, format.and_then(|format| format.number_format.as_ref())),
        }
    }

    /// Returns the position of a formula whose string result follows in a STRING record.
    fn read_cell(&self, record: &mut Record, grid: &mut Grid) -> Result<Option<Position>, SheetError> {
        let mut position = (record.read_u16()?.into(), record.read_u16()?.into());
        while record.kind == MUL_RK && record.data.len() > 8 {
            let xf_index = record.read_u16()?;
            grid.push(position, self.convert_number(decode_rk(record.read()?), xf_index))?;
            position.1 += 1;
        }
        let xf_index = record.read_u16()?;
        let value = match record.kind {
            RK | MUL_RK => self.convert_number(decode_rk(record.read()?), xf_index),
            LABEL | RICH_STRING => Value::from_text(record.read_string(self.encoding)?),
            LABEL_SST => {
                let text = self.shared_strings.get(u32::from_le_bytes(record.read()?) as usize);
                Value::from_text(text.ok_or_else(|| SheetError::Malformed("a shared string is missing".to_owned()))?)
            }
            BOOL_ERR => record.read().map(|[code, is_error]| convert_code(code, is_error != 0))?,
            _ => match record.read::<8>()? {
                [0, .., 0xff, 0xff] if record.kind == FORMULA => return Ok(Some(position)),
                [3, .., 0xff, 0xff] if record.kind == FORMULA => Value::default(),
                [kind, _, code, .., 0xff, 0xff] if record.kind == FORMULA => convert_code(code, kind == 2),
                bytes => self.convert_number(f64::from_le_bytes(bytes), xf_index),
            },
        };
        grid.push(position, value).map(|()| None)
    }
}

impl Workbook for XlsWorkbook {
    fn list_sheets(&self) -> &[SheetEntry] {
        &self.sheets
    }

    fn read_cells(&mut self, index: usize, grid: &mut Grid) -> Result<(), SheetError> {
        let mut record = Record::parse(self.stream.get(self.sheet_offsets[index]..).unwrap_or_default())?;
        // An embedded chart is a nested substream.
        let (mut depth, mut pending_formula) = (1, None);
        while depth > 0 {
            record = Record::parse(record.following)?;
            match record.kind {
                BOF => depth += 1,
                EOF => depth -= 1,
                _ if depth > 1 => {}
                STRING if let Some(position) = pending_formula.take() => {
                    grid.push(position, Value::from_text(record.read_string(self.encoding)?))?;
                }
                FORMULA | NUMBER | RK | MUL_RK | LABEL | RICH_STRING | LABEL_SST | BOOL_ERR
                    if pending_formula.is_none() =>
                {
                    pending_formula = self.read_cell(&mut record, grid)?;
                }
                ROW => {
                    let (row, [.., flags]) = (record.read_u16()?, record.read::<11>()?);
                    if flags & 0x20 != 0 {
                        grid.hide_rows(row.into(), 1);
                    }
                }
                MERGE_CELLS => {
                    for _ in 0..record.read_u16()? {
                        let [row, last_row, column, _] = [(); 4].map(|()| record.read_u16().map(u32::from));
                        grid.merge((row?, column?), last_row?);
                    }
                }
                _ => {}
            }
        }
        pending_formula.map_or(Ok(()), |position| Err(SheetError::UncachedFormula(position)))
    }
}

impl CellFormat {
    fn parse(code: &str) -> Self {
        let (number_format, code) = (parse_number_format(code), code.to_ascii_lowercase());
        let is_elapsed = ["[h", "[m]", "[mm]", "[s"].iter().any(|unit| code.contains(unit));
        let date_type = if is_elapsed { ExcelDateTimeType::TimeDelta } else { ExcelDateTimeType::DateTime };
        Self {
            date_type: number_format.as_ref().is_some_and(NumberFormat::is_date_format).then_some(date_type),
            number_format,
        }
    }
}

impl<'a> Record<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, SheetError> {
        let (&[kind_low, kind_high, length_low, length_high], rest) =
            bytes.split_first_chunk().ok_or_else(report_truncation)?;
        let (data, following) = rest
            .split_at_checked(u16::from_le_bytes([length_low, length_high]).into())
            .ok_or_else(report_truncation)?;
        Ok(Self { kind: u16::from_le_bytes([kind_low, kind_high]), data, following })
    }

    /// Moves on to the next CONTINUE record where needed.
    fn has_data(&mut self) -> bool {
        while self.data.is_empty()
            && let Ok(Record { kind: CONTINUE, data, following }) = Self::parse(self.following)
        {
            (self.data, self.following) = (data, following);
        }
        !self.data.is_empty()
    }

    fn read_byte(&mut self) -> Result<u8, SheetError> {
        self.has_data();
        self.data.split_off_first().copied().ok_or_else(report_truncation)
    }

    fn read<const N: usize>(&mut self) -> Result<[u8; N], SheetError> {
        let mut bytes = [0; N];
        bytes.iter_mut().try_for_each(|byte| self.read_byte().map(|next| *byte = next)).map(|()| bytes)
    }

    fn read_u16(&mut self) -> Result<u16, SheetError> {
        self.read().map(u16::from_le_bytes)
    }

    fn read_string(&mut self, encoding: Option<&'static Encoding>) -> Result<String, SheetError> {
        let length = self.read_u16()?;
        self.read_characters(length, encoding)
    }

    fn read_characters(&mut self, length: u16, encoding: Option<&'static Encoding>) -> Result<String, SheetError> {
        if let Some(encoding) = encoding {
            let bytes = (0..length).map(|_| self.read_byte()).collect::<Result<Vec<_>, _>>()?;
            return Ok(encoding.decode_without_bom_handling(&bytes).0.into_owned());
        }
        // Some writers omit the flags of an empty string at the end of a record.
        let mut flags = if length > 0 || self.has_data() { self.read_byte()? } else { 0 };
        let run_bytes = if flags & 8 != 0 { 4 * u64::from(self.read_u16()?) } else { 0 };
        let phonetic_bytes = if flags & 4 != 0 { u32::from_le_bytes(self.read()?).into() } else { 0 };
        let mut units = Vec::with_capacity(length.into());
        for _ in 0..length {
            // Each CONTINUE record within the characters states their width again.
            if self.data.is_empty() {
                flags = self.read_byte()?;
            }
            units.push(if flags & 1 != 0 { self.read_u16()? } else { self.read_byte()?.into() });
        }
        (0..run_bytes + phonetic_bytes).try_for_each(|_| self.read_byte().map(drop))?;
        Ok(String::from_utf16_lossy(&units))
    }
}

fn report_truncation() -> SheetError {
    SheetError::Malformed("a record is truncated".to_owned())
}

/// Bit 0 divides by 100, and bit 1 selects a 30-bit integer over the high bits of a double.
fn decode_rk(bytes: [u8; 4]) -> f64 {
    let bits = u32::from_le_bytes(bytes);
    let number = if bits & 2 != 0 { f64::from(bits as i32 >> 2) } else { f64::from_bits(u64::from(bits & !3) << 32) };
    if bits & 1 != 0 { number / 100.0 } else { number }
}

fn convert_code(code: u8, is_error: bool) -> Value {
    Value::from_text(match code {
        _ if !is_error => return Value::from_truth(code != 0),
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0f => "#VALUE!",
        0x17 => "#REF!",
        0x1d => "#NAME?",
        0x24 => "#NUM!",
        _ => "#N/A",
    })
}
