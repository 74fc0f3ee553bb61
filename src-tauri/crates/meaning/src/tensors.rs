//! Reads rows of a safetensors file as they are asked for. Half of the model is a table of words, of
//! which a text needs a few.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use ndarray::{Array1, Array2};
use serde::Deserialize;

pub(crate) const FILE: &str = "model.safetensors";

const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Place {
    data_offsets: [u64; 2],
}

pub(crate) struct Tensors {
    file: File,
    places: HashMap<String, Place>,
    data_start: u64,
}

impl Tensors {
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let mut file = File::open(folder.join(FILE))?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
        let places = serde_json::from_reader(io::BufReader::new((&file).take(length)))?;
        Ok(Self {
            file,
            places,
            data_start: 8 + length,
        })
    }

    pub(crate) fn row(&mut self, name: &str, row: usize, width: usize) -> io::Result<Array1<f32>> {
        let (skipped, mut bytes) = ((row * width * 4) as u64, vec![0; width * 4]);
        let start = match self.places.get(name).map(|place| place.data_offsets) {
            Some([start, end]) if end.saturating_sub(start) >= skipped + bytes.len() as u64 => {
                start
            }
            Some(_) | None => return Err(io::Error::other(format!("{name} is missing or short"))),
        };
        self.file.seek(SeekFrom::Start(
            start.saturating_add(self.data_start + skipped),
        ))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect())
    }

    pub(crate) fn matrix(
        &mut self,
        name: &str,
        rows: usize,
        width: usize,
    ) -> io::Result<Array2<f32>> {
        self.row(name, 0, rows * width)?
            .into_shape_with_order((rows, width))
            .map_err(io::Error::other)
    }
}
