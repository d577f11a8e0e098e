//! Rust's `as` between its number types: rustc -O casts.rs && castcheck run --exec ./casts

use std::convert::TryInto;
use std::io::{self, BufRead, Read, Write};
use std::mem::size_of;

struct Cast {
    from: &'static str,
    to: &'static str,
    input_size: usize,
    convert: fn(&[u8]) -> Vec<u8>,
}

macro_rules! casts {
    ($($from:ident)*; $to:tt) => { vec![$(Vec::from(casts!($from => $to))),*].into_iter().flatten() };
    ($from:ident => [$($to:ident)*]) => {
        [$(Cast {
            from: stringify!($from),
            to: stringify!($to),
            input_size: size_of::<$from>(),
            convert: |inputs| {
                inputs
                    .chunks_exact(size_of::<$from>())
                    .map(|bytes| $from::from_le_bytes(bytes.try_into().unwrap()))
                    .flat_map(|x| (x as $to).to_le_bytes())
                    .collect()
            },
        }),*]
    };
}

fn send(header: &[u8], payload: &[u8]) -> io::Result<()> {
    let mut replies = io::stdout().lock();
    replies.write_all(&[header, &(payload.len() as u32).to_le_bytes(), payload].concat())?;
    replies.flush()
}

fn main() -> io::Result<()> {
    // To castcheck, a float into its own type means rounding to an integral value.
    let casts: Vec<Cast> = casts!(f64 f32 i8 u8 i16 u16 i32 u32 i64 u64;
                                  [f64 f32 i8 u8 i16 u16 i32 u32 i64 u64])
    .filter(|cast| cast.from != cast.to)
    .collect();
    let mut text = String::from("Rust's as");
    for cast in &casts {
        let round = if cast.to.starts_with('f') {
            "rint"
        } else {
            "trunc"
        };
        text += &format!("\n{} {} {round} off rust", cast.from, cast.to);
    }
    send(b"\x89CASTCHK\x02\0\0\0", text.as_bytes())?;

    let mut requests = io::stdin().lock();
    let mut header = [0; 16];
    while requests.read_exact(&mut header).is_ok() {
        let number =
            |at: usize| u32::from_le_bytes(header[at..at + 4].try_into().unwrap()) as usize;
        let cast = &casts[number(8)];
        // Each declaration has one cell, so the line that names it says nothing new.
        requests.read_line(&mut String::new())?;
        let mut inputs = vec![0; number(12) * cast.input_size];
        requests.read_exact(&mut inputs)?;
        send(b"\x89RE\xFE", &(cast.convert)(&inputs))?;
    }
    Ok(())
}
