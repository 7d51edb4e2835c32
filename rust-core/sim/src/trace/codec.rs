//! Unpacks gzip and each of Spark's codecs, a block at a time.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const PLAIN_BLOCK: usize = 1 << 16;
/// The most that lz4-java writes. Spark's blocks are of 32 KB.
const LARGEST_BLOCK: usize = 32 << 20;

const LZ4: &[u8] = b"LZ4Block";
const SNAPPY: &[u8] = b"\x82SNAPPY\0";

/// Gives the next block, which may be empty, or none at the end.
pub(super) type Blocks = Box<dyn FnMut() -> io::Result<Option<Vec<u8>>>>;

/// The content of a file, whose first bytes tell its codec.
pub(super) fn unpack(mut file: impl Read + 'static) -> io::Result<Blocks> {
    let mut magic = Vec::new();
    file.by_ref().take(8).read_to_end(&mut magic)?;
    let input = BufReader::new(Cursor::new(magic.clone()).chain(file));
    Ok(match &magic[..] {
        [0x1f, 0x8b, ..] => plain(MultiGzDecoder::new(input)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => zstd(input),
        [b'Z', b'V', 0 | 1, ..] => framed(input, lzf),
        LZ4 => framed(input, lz4),
        SNAPPY => framed(input, snappy),
        _ => plain(input),
    })
}

fn plain(mut input: impl Read + 'static) -> Blocks {
    Box::new(move || {
        let mut block = vec![0; PLAIN_BLOCK];
        let length = input.read(&mut block)?;
        block.truncate(length);
        Ok((length > 0).then_some(block))
    })
}

/// Spark ends a frame at each flush.
fn zstd(mut input: impl BufRead + 'static) -> Blocks {
    const EMPTY_FRAME: [u8; 9] = [0x28, 0xb5, 0x2f, 0xfd, 0x20, 0, 1, 0, 0];
    // The decoder bounds the window, and so its memory, of every frame but its first.
    let mut decoder = FrameDecoder::new();
    decoder.decode_all(&EMPTY_FRAME, &mut []).expect("the frame is sound");
    Box::new(move || {
        if decoder.is_finished() {
            if input.fill_buf()?.is_empty() {
                return Ok(None);
            }
            decoder.reset(&mut input).map_err(|why| match why {
                FrameDecoderError::WindowSizeTooBig { .. } => io::Error::new(
                    ErrorKind::Unsupported,
                    "its zstd window is over 100 MB. Pack it without --long or --ultra",
                ),
                _ => damaged(why),
            })?;
        }
        decoder.decode_blocks(&mut input, BlockDecodingStrategy::UptoBlocks(1)).map_err(damaged)?;
        Ok(Some(decoder.collect().unwrap_or_default()))
    })
}

fn framed(
    mut input: impl BufRead + 'static,
    block: fn(&mut dyn Read) -> io::Result<Vec<u8>>,
) -> Blocks {
    Box::new(move || match input.fill_buf()?.is_empty() {
        true => Ok(None),
        false => block(&mut input).map(Some),
    })
}

/// A block of lz4-java's `LZ4BlockOutputStream`, which is not the `lz4` command's format.
fn lz4(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let (magic, [method]) = (array::<8>(input)?, array(input)?);
    let mut number = || array(input).map(|it| u32::from_le_bytes(it) as usize);
    let (packed, plain, _checksum) = (number()?, number()?, number()?);
    match (&magic[..], method >> 4) {
        (LZ4, 1) => bytes(input, packed),
        (LZ4, 2) => {
            lz4_flex::block::decompress(&bytes(input, packed)?, bounded(plain)?).map_err(damaged)
        }
        _ => Err(damaged(())),
    }
}

/// A block of snappy-java's `SnappyOutputStream`, or the header that starts a stream.
fn snappy(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let start = array(input)?;
    if SNAPPY.starts_with(&start) {
        return array::<12>(input).map(|_| Vec::new());
    }
    let packed = bytes(input, u32::from_be_bytes(start) as usize)?;
    bounded(snap::raw::decompress_len(&packed).map_err(damaged)?)?;
    snap::raw::Decoder::new().decompress_vec(&packed).map_err(damaged)
}

/// A chunk of compress-lzf's `LZFOutputStream`.
fn lzf(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let kind = array(input)?;
    let mut length = || array(input).map(|it| usize::from(u16::from_be_bytes(it)));
    match (&kind, length()?) {
        (b"ZV\0", plain) => bytes(input, plain),
        (b"ZV\x01", packed) => {
            let plain = length()?;
            let block = expand_lzf(&bytes(input, packed)?);
            block.filter(|it| it.len() == plain).ok_or_else(|| damaged(()))
        }
        _ => Err(damaged(())),
    }
}

/// Each control byte starts a run of literals, or a copy of earlier output.
fn expand_lzf(packed: &[u8]) -> Option<Vec<u8>> {
    let (mut input, mut output) = (packed.iter().copied(), Vec::new());
    while let Some(control) = input.next().map(usize::from) {
        let length = match control >> 5 {
            0 => {
                output.extend(input.by_ref().take(control + 1));
                continue;
            }
            7 => 9 + usize::from(input.next()?),
            short => 2 + short,
        };
        let back = ((control & 0x1f) << 8) + usize::from(input.next()?) + 1;
        let from = output.len().checked_sub(back)?;
        (from..from + length).for_each(|at| output.push(output[at]));
    }
    Some(output)
}

fn array<const LENGTH: usize>(input: &mut dyn Read) -> io::Result<[u8; LENGTH]> {
    let mut array = [0; LENGTH];
    input.read_exact(&mut array).map(|()| array)
}

fn bytes(input: &mut dyn Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; bounded(length)?];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn bounded(length: usize) -> io::Result<usize> {
    (length <= LARGEST_BLOCK).then_some(length).ok_or_else(|| damaged(()))
}

/// A decoder's own words mean nothing to an operator.
fn damaged<T>(_: T) -> io::Error {
    ErrorKind::InvalidData.into()
}
