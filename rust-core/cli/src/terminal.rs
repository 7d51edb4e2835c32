//! Text for a terminal.

use std::io::{self, Write};

pub use frugal_scheduler::{duration, plain};
use serde::Serialize;

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// A message without its middle, if it quotes more than anyone would read.
pub fn brief(text: &str) -> String {
    const ENDS: usize = 300;
    let head = text.char_indices().nth(ENDS).map(|(at, _)| at);
    let tail = text.char_indices().nth_back(ENDS).map(|(at, _)| at);
    match head.zip(tail).filter(|(head, tail)| head < tail) {
        Some((head, tail)) => format!("{}[...]{}", &text[..head], &text[tail..]),
        None => text.into(),
    }
}

/// Writes a line to the standard error.
pub fn complain(message: &str) {
    eprintln!("frugal: {}", plain(&brief(message)));
}

pub fn warn(warnings: impl IntoIterator<Item = String>) {
    warnings.into_iter().for_each(|warning| complain(&format!("warning: {warning}")));
}

/// A report as JSON, which escapes whatever [`plain`] would spell out.
pub fn json(report: &impl Serialize) -> serde_json::Result<String> {
    let mut text = String::new();
    for c in serde_json::to_string_pretty(report)?.chars() {
        match c {
            // Within a string, serde has escaped these already.
            '\n' | ' '..='~' => text.push(c),
            _ if c.escape_debug().len() == 1 => text.push(c),
            _ => text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}"))),
        }
    }
    Ok(text + "\n")
}

/// Rows of [`plain`] cells, in columns as wide as their widest.
pub fn table<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| plain(&cell))).collect();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0)
    });
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().zip(widths);
        let line: String = cells.map(|(cell, width)| format!("{cell:width$}  ")).collect();
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_holds_no_control_character_and_reads_back_the_same() {
        let name = "é\n\u{1b}\u{7f}\u{9b}\u{202e}\u{e0001}";
        let text = json(&name).unwrap();
        assert_eq!(text.trim_end(), r#""é\n\u001b\u007f\u009b\u202e\udb40\udc01""#);
        assert_eq!(serde_json::from_str::<String>(&text).unwrap(), name);
    }

    #[test]
    fn columns_line_up() {
        let rows = [["né", "x"], ["a\tb", ""]].map(|row| row.map(String::from));
        assert_eq!(table(rows), "né    x\na\\tb\n");
    }
}
