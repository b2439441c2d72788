//! Bytes to text: Unicode in any form, and the legacy code pages that spreadsheets save.

use std::collections::HashSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;

/// How much of a file is looked at to tell its encoding.
const SAMPLE_BYTES: usize = 1 << 20;

/// The words outside ASCII in the files read so far.
///
/// A few names are too little for statistics to tell a code page. But files are joined by id,
/// so the right code page is the one that spells words which the other files have too.
#[derive(Default)]
pub struct Vocabulary {
    certain: HashSet<String>,
    /// From files whose own code page was guessed.
    guessed: HashSet<String>,
}

impl Vocabulary {
    pub fn learn(&mut self, text: &str, guessed: bool) {
        if !text.is_ascii() {
            if guessed { &mut self.guessed } else { &mut self.certain }.extend(foreign_words(text));
        }
    }

    /// Forgets the guesses, and tells whether any might go differently in the light of what is left.
    pub fn forget_guesses(&mut self) -> bool {
        !std::mem::take(&mut self.guessed).is_subset(&self.certain) && !self.certain.is_empty()
    }

    /// A word of `text` that its code page decides, unless some such word is vouched for by another file.
    pub fn unconfirmed_word(&self, text: &str) -> Option<String> {
        foreign_words(text).next().filter(|_| self.matches(text)[0] == 0)
    }

    fn matches(&self, text: &str) -> [usize; 2] {
        [&self.certain, &self.guessed]
            .map(|known| foreign_words(text).filter(|word| known.contains(word)).count())
    }
}

fn foreign_words(text: &str) -> impl Iterator<Item = String> {
    const MOST: usize = 5_000;
    let words = text.split(|character: char| character.is_ascii() && !character.is_ascii_alphabetic());
    words.filter(|word| !word.is_ascii()).take(MOST).map(|word| word.nfc().collect())
}

pub struct Decoded {
    /// Without a byte-order mark, and with every line ending in `\n`.
    pub text: String,
    pub encoding: &'static Encoding,
    pub guessed: bool,
}

/// The encoding with a WHATWG label or a usual Windows or Python name.
pub fn named(label: &str) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase().replace('_', "-");
    let standard = match label.as_str() {
        "cp949" => "euc-kr",
        "cp932" => "shift-jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        "cp874" => "windows-874",
        "latin-1" => "latin1",
        "utf-8-sig" => "utf-8",
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        "mac-roman" | "macroman" => "macintosh",
        other => other,
    };
    Encoding::for_label_no_replacement(standard.as_bytes())
}

pub fn decode(
    mut bytes: Vec<u8>,
    stated: Option<&'static Encoding>,
    vocabulary: &Vocabulary,
) -> Result<Decoded, String> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err("this is a workbook or an archive, not text; save it as CSV".to_owned());
    }
    let marked = Encoding::for_bom(&bytes).map(|(encoding, length)| {
        bytes.drain(..length);
        encoding
    });
    let known = marked.or(stated).or_else(|| unmarked_utf16(&bytes));
    let (text, encoding) = match known {
        Some(encoding) => (strictly(&bytes, encoding)?, encoding),
        None => match String::from_utf8(bytes) {
            Ok(text) => (text, UTF_8),
            Err(error) => {
                let encoding = guess(error.as_bytes(), vocabulary);
                (strictly(error.as_bytes(), encoding)?, encoding)
            }
        },
    };
    if text.contains('\0') {
        return Err("this is not a text file, or it is in UTF-32; save it as UTF-8".to_owned());
    }
    Ok(Decoded { text: tidy(text), encoding, guessed: known.is_none() && encoding != UTF_8 })
}

/// Evens out line endings, and drops the marks that Windows tools leave at either end.
pub fn tidy(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\x1a').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

fn strictly(bytes: &[u8], encoding: &'static Encoding) -> Result<String, String> {
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.map(String::from).ok_or_else(|| {
        format!("this is not valid {}; save it as UTF-8, or name its `encoding`", encoding.name())
    })
}

/// Delimiters and digits have a zero high byte in UTF-16, and no other encoding has zero bytes.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(512)];
    let zeros = |start| sample.iter().skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    (even.max(odd) * 8 > sample.len()).then_some(if odd > even { UTF_16LE } else { UTF_16BE })
}

fn guess(bytes: &[u8], vocabulary: &Vocabulary) -> &'static Encoding {
    use encoding_rs::*;
    // Lines of plain ASCII say nothing, and may fill the whole start of a file.
    let telling = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let sample: Vec<u8> = telling.flatten().copied().take(SAMPLE_BYTES).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    let likeliest = detector.guess(None, Utf8Detection::Deny);
    if vocabulary.certain.is_empty() && vocabulary.guessed.is_empty() {
        return likeliest;
    }
    let european =
        [WINDOWS_1252, WINDOWS_1250, WINDOWS_1251, WINDOWS_1253, WINDOWS_1254, WINDOWS_1257, MACINTOSH];
    let candidates = [likeliest].into_iter().chain(european).chain([EUC_KR, SHIFT_JIS, GBK, BIG5]);
    let matches =
        |encoding: &&'static Encoding| vocabulary.matches(&encoding.decode_without_bom_handling(&sample).0);
    // Of equals the last wins, hence the reversal.
    candidates.rev().max_by_key(matches).unwrap_or(likeliest)
}
