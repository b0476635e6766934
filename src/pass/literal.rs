//! Rust values written as GLSL.

/// A value that can be pasted into a shader.
///
/// Floats get every digit they need to read back the same. A `bool` is `1` or `0`, for `#if`. An
/// array of two to four floats is a vector, a slice is a list with commas, and text is pasted as it is.
pub trait Literal {
    /// The text to paste.
    fn to_glsl(&self) -> String;
}

/// Brackets keep `a-X` from becoming the decrement `a--1`.
fn bracketed_if_negative(number: String) -> String {
    if number.starts_with('-') {
        format!("({number})")
    } else {
        number
    }
}

fn float(value: f32) -> String {
    if value.is_finite() {
        format!("{value:?}")
    } else {
        format!("uintBitsToFloat({:#x}u)", value.to_bits())
    }
}

impl Literal for f32 {
    fn to_glsl(&self) -> String {
        bracketed_if_negative(float(*self))
    }
}

impl Literal for f64 {
    fn to_glsl(&self) -> String {
        (*self as f32).to_glsl()
    }
}

impl Literal for i32 {
    fn to_glsl(&self) -> String {
        bracketed_if_negative(self.to_string())
    }
}

impl Literal for usize {
    fn to_glsl(&self) -> String {
        self.to_string()
    }
}

impl Literal for bool {
    fn to_glsl(&self) -> String {
        u8::from(*self).to_string()
    }
}

impl<const N: usize> Literal for [f32; N] {
    fn to_glsl(&self) -> String {
        const { assert!(2 <= N && N <= 4, "GLSL vectors have two to four components") };
        format!("vec{N}({})", self.map(float).join(", "))
    }
}

impl<T: Literal> Literal for [T] {
    fn to_glsl(&self) -> String {
        let items: Vec<String> = self.iter().map(T::to_glsl).collect();
        items.join(", ")
    }
}

impl Literal for str {
    fn to_glsl(&self) -> String {
        self.to_owned()
    }
}

impl Literal for String {
    fn to_glsl(&self) -> String {
        self.clone()
    }
}

impl<T: Literal + ?Sized> Literal for &T {
    fn to_glsl(&self) -> String {
        T::to_glsl(self)
    }
}
