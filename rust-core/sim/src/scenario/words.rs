//! The words of one line, and the values that they spell.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use frugal_scheduler::Millis;

/// What is wrong with a line.
pub(super) type Parsed<T> = Result<T, String>;

const MAX_COUNT: u32 = 1_000_000;
/// Above any real time or size, and far below an overflow.
const MAX_AMOUNT: f64 = 1e10;

/// A line as plain words, in order, and `name=value` options, in any order. Readers take what
/// they know, and [`Words::finish`] complains of the rest.
#[derive(Default)]
pub(super) struct Words {
    plain: VecDeque<String>,
    options: Vec<(String, String)>,
}

impl Words {
    pub fn split(line: &str) -> Parsed<Self> {
        let mut joined: Vec<String> = Vec::new();
        for word in shlex::split(&line.replace(char::is_whitespace, " "))
            .ok_or("a quotation mark is not closed")?
        {
            match joined.last_mut() {
                Some(last) if last.ends_with(['=', ',']) || word.starts_with(['=', ',']) => {
                    last.push_str(&word);
                }
                _ => joined.push(word),
            }
        }
        let mut words = Self::default();
        for word in joined {
            match word.split_once('=').filter(|(name, _)| !name.contains(' ')) {
                Some((name, value)) => words.options.push((name.into(), value.into())),
                None => words.plain.push_back(word),
            }
        }
        Ok(words)
    }

    pub fn of(options: &[(&str, &str)]) -> Self {
        let options = options.iter().map(|&(name, value)| (name.into(), value.into()));
        Self { options: options.collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty() && self.options.is_empty()
    }

    /// Takes the next word, which the caller wants as `what`.
    pub fn next(&mut self, what: &str) -> Parsed<String> {
        let word = self.plain.pop_front();
        word.ok_or_else(|| format!("{what} is missing"))
    }

    /// Takes the next word if it is this one.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let is_next = |word: &String| word.eq_ignore_ascii_case(keyword);
        self.plain.front().is_some_and(is_next) && self.plain.pop_front().is_some()
    }

    /// Takes the next word, which must be one of `choices`, and returns its meaning.
    pub fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Parsed<T> {
        if let Some((_, meaning)) = choices.iter().find(|(word, _)| self.accept(word)) {
            return Ok(*meaning);
        }
        let known: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        let found = self.plain.front();
        let found = found.map_or("no word".to_owned(), |word| format!("{word:?}"));
        Err(format!("found {found} in place of: {}", known.join(", ")))
    }

    pub fn option<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&str) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let is_named = |(key, _): &mut (String, String)| key.eq_ignore_ascii_case(name);
        let found: Vec<_> = self.options.extract_if(.., is_named).collect();
        match &found[..] {
            [] => Ok(None),
            [(_, value)] => read(value).map(Some).map_err(|why| format!("{name}: {why}")),
            _ => Err(format!("{name}= is given twice")),
        }
    }

    /// Takes an option whose value must be one of `choices`, and returns its meaning.
    pub fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> Parsed<Option<T>> {
        self.option(name, |word| Self::split(word)?.choose(choices))
    }

    pub fn required<T>(&mut self, name: &str, read: impl FnOnce(&str) -> Parsed<T>) -> Parsed<T> {
        let value = self.option(name, read)?;
        value.ok_or_else(|| format!("{name}= is missing"))
    }

    /// Takes an option of any name.
    pub fn pair(&mut self) -> Option<(String, String)> {
        (!self.options.is_empty()).then(|| self.options.remove(0))
    }

    pub fn finish(&self) -> Parsed<()> {
        match (self.plain.front(), self.options.first()) {
            (Some(word), _) => Err(format!("{word:?} has no meaning here")),
            (_, Some((name, _))) => Err(format!("this line has no option {name:?}")),
            _ => Ok(()),
        }
    }
}

pub(super) fn text(word: &str) -> Parsed<String> {
    Ok(word.to_owned())
}

pub(super) fn number(word: &str) -> Parsed<f64> {
    let number = word.parse().ok();
    let number = number.filter(|number| (0.0..=MAX_AMOUNT).contains(number));
    number.ok_or_else(|| format!("{word:?} is not a number such as 2 or 0.5"))
}

pub(super) fn speed(word: &str) -> Parsed<f64> {
    let speed = Some(number(word)?).filter(|speed| (0.001..=1000.0).contains(speed));
    speed.ok_or_else(|| format!("{word:?} is not a speed from 0.001 to 1000"))
}

pub(super) fn count(word: &str) -> Parsed<u32> {
    let count = word.parse().ok().filter(|&count| count <= MAX_COUNT);
    count.ok_or_else(|| format!("{word:?} is not a whole number from 0 to {MAX_COUNT}"))
}

pub(super) fn positive(word: &str) -> Parsed<u32> {
    let count = Some(count(word)?).filter(|&count| count > 0);
    count.ok_or_else(|| "it must be at least 1".to_owned())
}

pub(super) fn time(word: &str) -> Parsed<Millis> {
    let units = [("ms", 1.0), ("s", 1e3), ("m", 6e4), ("min", 6e4), ("h", 3.6e6)];
    let ms = quantity(word, &units).map(|ms| Millis(ms as u64));
    ms.ok_or_else(|| format!("{word:?} is not a time such as 500ms, 30s, 1.5m or 2h"))
}

pub(super) fn megabytes(word: &str) -> Parsed<i64> {
    let units = [("m", 1.0), ("mb", 1.0), ("g", 1024.0), ("gb", 1024.0)];
    let mb = quantity(word, &units).map(|mb| mb as i64);
    mb.ok_or_else(|| format!("{word:?} is not a size such as 512M or 1.5G"))
}

/// A number with a unit, which only zero may leave out.
fn quantity(word: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (digits, unit) = word.split_at(word.trim_end_matches(char::is_alphabetic).len());
    let known = units.iter().find(|(it, _)| it.eq_ignore_ascii_case(unit));
    let scale = known.map(|(_, scale)| *scale).or((word == "0").then_some(0.0));
    Some((number(digits).ok()? * scale?).round()).filter(|&amount| amount <= MAX_AMOUNT)
}

/// One value, or `low..high` with both ends included. Either end may be left out.
pub(super) fn range(word: &str, read: impl Fn(&str) -> Parsed<f64>) -> Parsed<RangeInclusive<f64>> {
    let (low, high) = word.split_once("..").unwrap_or((word, word));
    let end = |word: &str, open| {
        if word.is_empty() { Ok(open) } else { read(word) }
    };
    Ok(end(low, 0.0)?..=end(high, f64::INFINITY)?)
}
