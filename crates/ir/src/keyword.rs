//! Enums whose variants are words of the language, so that each spelling is written once.

/// Declares an enum with `ALL`, `name` and `from_name`.
#[macro_export]
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal),* $(,)? }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $(#[$variant_meta])* $variant),*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The spelling in IR.
            pub fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($text),*];
                NAMES[self as usize]
            }

            /// The variant with this spelling.
            #[inline]
            #[allow(non_upper_case_globals)]
            pub fn from_name(word: &[u8]) -> Option<Self> {
                // The `match` is faster, and far larger.
                if !$crate::IS_FULL_BUILD {
                    return Self::ALL.iter().copied().find(|variant| variant.name().as_bytes() == word);
                }
                mod spelling {
                    $(pub const $variant: &[u8] = $text.as_bytes();)*
                }
                match word {
                    $(spelling::$variant => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}
