//! What a file is, by how it starts.

use super::swim;

/// A log may start with a torn line.
const LINES_OF_A_LOG: usize = 3;

const FOREIGN: [(&[u8], &str); 12] = [
    (b"PK\x03\x04", "a zip archive. Unzip it, and name the files or their folder"),
    (b"BZh", "packed with bzip2. Unpack it first"),
    (b"\xfd7zXZ", "packed with xz. Unpack it first"),
    (b"\x04\x22\x4d\x18", "packed with the lz4 command. Unpack it first"),
    (b"\xff\xfe", "UTF-16 text. Save it as UTF-8"),
    (b"\xfe\xff", "UTF-16 text. Save it as UTF-8"),
    (b"PAR1", "a Parquet file, and no trace"),
    (b"Obj\x01", "an Avro data file, and no job history"),
    (b"SEQ\x06", "a SequenceFile, and no trace"),
    (b"crc\0", "one of Hadoop's checksum files"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet. Save it as text with tabs"),
    (b"jobId=", "a job's summary. Name its .jhist file"),
];
const TRACES: &str =
    "container log, Spark event log, .jhist file, list of applications, SWIM trace";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Applications,
    ContainerLog,
    JobHistory,
    Nodes,
    Scenario,
    Spark,
    Swim,
}

impl Format {
    /// The format, or else what the file is, in words that follow "it is".
    pub fn of(head: &[u8]) -> Result<Self, String> {
        if let Some((_, name)) = FOREIGN.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err((*name).into());
        } else if head.get(257..262) == Some(b"ustar") {
            return Err("a tar archive. Unpack it, and name the files or their folder".into());
        }
        let text = String::from_utf8_lossy(head);
        let text = text.trim_start();
        let lines = text.split(['\r', '\n']).map(str::trim).filter(|it| !it.is_empty());
        let has_record = |keys: &[&str]| {
            let mut records = lines.clone().take(LINES_OF_A_LOG).filter(|it| it.starts_with('{'));
            records.any(|line| keys.iter().all(|key| has_key(line, key)))
        };
        let is_object_with = |key| text.starts_with('{') && has_key(text, key);
        let is_markup = text.starts_with('<') && lines.clone().take(1).all(|it| !it.contains('\t'));
        let is_statement = |line: &str| {
            let word = line.split_whitespace().next().unwrap_or_default();
            ["set", "node", "job"].iter().any(|it| word.eq_ignore_ascii_case(it))
        };
        Ok(match () {
            _ if text.starts_with("Avro-") => Self::JobHistory,
            _ if has_record(&["Event"]) => Self::Spark,
            _ if is_object_with("apps") || is_object_with("app") => Self::Applications,
            _ if has_record(&["version", "engine"]) => {
                return Err("the file of what Frugal has learned. Name the container log".into());
            }
            _ if is_object_with("nodes") => Self::Nodes,
            _ if has_record(&["version"]) && !has_record(&["nodes"]) => Self::ContainerLog,
            _ if text.starts_with(['{', '[']) || is_markup || text.contains('\0') => {
                return Err(describe(text));
            }
            _ if swim::recognises(lines.clone()) => Self::Swim,
            _ if lines.clone().any(is_statement) => Self::Scenario,
            _ => return Err(describe(text)),
        })
    }

    /// What to say of a file of this format where another is wanted.
    pub fn misplaced(self) -> String {
        let name = match self {
            Self::Applications => "a ResourceManager's list of applications",
            Self::ContainerLog => "a container log",
            Self::JobHistory => "a MapReduce job's history",
            Self::Nodes => "a list of nodes, which goes with --cluster",
            Self::Scenario => "a scenario, which is played alone",
            Self::Spark => "a Spark event log",
            Self::Swim => "a SWIM trace",
        };
        format!("it is {name}")
    }
}

fn has_key(json: &str, key: &str) -> bool {
    json.split(&format!("\"{key}\"")).skip(1).any(|rest| rest.trim_start().starts_with(':'))
}

fn describe(text: &str) -> String {
    let has = |part| text.contains(part);
    match text.chars().next() {
        None => "empty, or starts with 64 KB of blanks".into(),
        _ if has("\0") => format!("binary data or UTF-16 text, and no {TRACES} or scenario"),
        Some('<') if has("<html") || has("<HTML") => {
            "a web page, perhaps of a login or an error".into()
        }
        Some('<') if has("<configuration") || has("<allocations") => {
            "a file of Hadoop's settings. Give its folder with --conf".into()
        }
        Some('<') => "XML. Ask the ResourceManager for JSON, with Accept: application/json".into(),
        Some('{') if has_key(text, "RemoteException") => "an error from a REST API".into(),
        Some('{' | '[') if has_key(text, "Event") || has_key(text, "granted_ms") => {
            "a log that was reformatted. Each record must be one line, as jq -c writes it".into()
        }
        Some('{' | '[') => format!("JSON, but no {TRACES} or list of nodes"),
        _ => format!("text, but no {TRACES} or scenario"),
    }
}
