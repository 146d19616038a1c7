//! The processor's floating-point mode.
//!
//! Games often flush tiny numbers to zero or trap on NaN, and `-ffast-math` does the first unasked. The engine needs the
//! default mode: another changes its bits, and its vector code makes NaNs in lanes that it then throws away.

/// Keeps this thread in the default mode, and puts the caller's back when it is dropped.
pub(super) struct DefaultFloatMode {
    callers: Option<register::Bits>,
}

impl DefaultFloatMode {
    pub(super) fn enter() -> Self {
        // A write is slow, so the usual caller pays only for a read.
        let callers = Some(register::read()).filter(|bits| bits & register::MODE != register::DEFAULT);
        if callers.is_some() {
            register::write(register::DEFAULT);
        }
        Self { callers }
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        if let Some(bits) = self.callers {
            register::write(bits);
        }
    }
}

/// MXCSR.
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// All but the six flags that record past exceptions.
    pub const MODE: Bits = !0x3F;
    pub const DEFAULT: Bits = 0x1F80;

    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default, which Rust assumes, or the caller's own on the way back to it.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const MODE: Bits = !0;
    pub const DEFAULT: Bits = 0;

    pub fn read() -> Bits {
        let bits;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default, which Rust assumes, or the caller's own on the way back to it.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// Elsewhere the mode is left as it is.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub type Bits = u32;
    pub const MODE: Bits = !0;
    pub const DEFAULT: Bits = 0;

    pub fn read() -> Bits {
        DEFAULT
    }

    pub fn write(_: Bits) {}
}
