//! A text's meaning, at one byte for each dimension.

pub(crate) const WIDTH: usize = 384;

/// No dimension of this model's unit vectors comes near 127 / 400, so few are clamped.
const SCALE: f32 = 400.0;

/// A unit vector, rounded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector([i8; WIDTH]);

impl Vector {
    pub(crate) fn pointing(direction: &[f32]) -> Self {
        let length = direction.iter().map(|x| x * x).sum::<f32>().sqrt();
        Self(std::array::from_fn(|place| {
            (direction[place] / length * SCALE).round() as i8
        }))
    }

    /// The cosine: about 1 for the same meaning, and about 0 for none in common.
    pub fn similarity(&self, other: &Self) -> f32 {
        let products = self
            .0
            .iter()
            .zip(&other.0)
            .map(|(a, b)| i32::from(*a).wrapping_mul(i32::from(*b)));
        products.fold(0, i32::wrapping_add) as f32 / (SCALE * SCALE)
    }

    /// The stored form.
    pub fn to_bytes(&self) -> [u8; WIDTH] {
        self.0.map(i8::cast_unsigned)
    }

    /// `None` unless `bytes` came from [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(Self(
            <[u8; WIDTH]>::try_from(bytes).ok()?.map(u8::cast_signed),
        ))
    }
}
