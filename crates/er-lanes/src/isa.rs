//! The choice of instruction set, made once per process.

use std::sync::OnceLock;

use fearless_simd::Level;

use crate::setting::BadSetting;

const VARIABLE: &str = "ER_SIMD";

/// A vector instruction set. The environment variable `ER_SIMD` caps the one in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// The x86-64 baseline.
    Sse2,
    /// Eight lanes to a register.
    Avx2,
    /// Sixteen lanes to a register: Ice Lake, Zen 4 and later.
    Avx512,
    /// The AArch64 baseline.
    Neon,
    /// No vector instructions, on any other processor.
    Scalar,
}

impl Isa {
    /// The name that `ER_SIMD` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sse2 => "sse2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Scalar => "scalar",
        }
    }

    /// The cap that `ER_SIMD` asks for. Kernels ignore a value that this refuses.
    pub fn cap() -> Result<Option<Self>, BadSetting> {
        let Some(wanted) = std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) else {
            return Ok(None);
        };
        let wanted = wanted.to_string_lossy();
        let caps = [Self::Sse2, Self::Avx2, Self::Avx512, Self::Neon];
        match caps.into_iter().find(|cap| cap.name().eq_ignore_ascii_case(&wanted)) {
            None => {
                Err(BadSetting::unknown(VARIABLE, "instruction set", &wanted, caps.map(Self::name)))
            }
            cap => Ok(cap),
        }
    }

    /// The instruction set that kernels run on.
    pub fn in_use() -> Self {
        match level() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(_) => Self::Avx512,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(_) => Self::Avx2,
            #[cfg(target_arch = "x86_64")]
            Level::Sse2(_) | Level::Sse4_2(_) => Self::Sse2,
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => Self::Neon,
            _ => Self::Scalar,
        }
    }
}

#[doc(hidden)]
#[inline]
pub fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| {
        let best = Level::new();
        let capped = match Isa::cap() {
            #[cfg(target_arch = "x86_64")]
            Ok(Some(Isa::Sse2 | Isa::Neon)) => best.as_sse2().map(Level::Sse2),
            #[cfg(target_arch = "x86_64")]
            Ok(Some(Isa::Avx2)) => best.as_avx2().map(Level::Avx2),
            _ => None,
        };
        capped.unwrap_or(best)
    })
}

/// Runs a kernel on the instruction set in use: `dispatch!(simd => kernel(simd, data))`.
#[macro_export]
macro_rules! dispatch {
    ($simd:pat => $kernel:expr) => {
        match $crate::__private::level() {
            #[cfg(target_arch = "x86_64")]
            $crate::__private::Level::Avx512(token) => $crate::dispatch!(@on token, $simd => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::__private::Level::Avx2(token) => $crate::dispatch!(@on token, $simd => $kernel),
            // SSE4.2 gets no copy of its own, which saves a quarter of the kernels' time to compile.
            #[cfg(target_arch = "x86_64")]
            level => {
                let token = level.as_sse2().expect("every x86-64 has SSE2");
                $crate::dispatch!(@on token, $simd => $kernel)
            }
            #[cfg(not(target_arch = "x86_64"))]
            level => $crate::__private::dispatch!(level, $simd => $kernel),
        }
    };
    (@on $token:ident, $simd:pat => $kernel:expr) => {{
        let $simd = $token;
        $crate::Simd::vectorize($token, #[inline(always)] || $kernel)
    }};
}
