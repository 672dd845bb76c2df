//! What the heuristics can notice about a two-way branch, and the words for it.

macro_rules! clues {
    (traits { $($trait:ident $has:literal $lacks:literal,)* } settings { $($setting:ident $words:literal,)* }) => {
        /// Something that tells the two sides of a branch apart.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SuccessorFeature {
            $(#[doc = $has] $trait,)*
        }

        /// Something about a branch as a whole.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ContextFeature {
            $(#[doc = $words] $setting,)*
        }

        impl BranchFeature {
            /// Every clue.
            pub const ALL: &[BranchFeature] =
                &[$(BranchFeature::Has(SuccessorFeature::$trait), BranchFeature::Lacks(SuccessorFeature::$trait),)* $(BranchFeature::When(ContextFeature::$setting),)*];

            /// What can follow "the side that", or for a setting "when".
            pub(crate) fn words(self) -> &'static str {
                match self {
                    $(BranchFeature::Has(SuccessorFeature::$trait) => $has, BranchFeature::Lacks(SuccessorFeature::$trait) => $lacks,)*
                    $(BranchFeature::When(ContextFeature::$setting) => $words,)*
                }
            }
        }
    };
}

clues! {
    traits {
        Stays "stays in the loop" "leaves the loop",
        NextRound "goes straight to the next iteration" "has more to do in this iteration",
        EntersLoop "enters a loop" "skips a loop",
        HoldsLoop "holds a loop" "holds no loop",
        Calls "calls at once" "does not call at once",
        HoldsCall "makes a call" "makes no call",
        CallsOut "calls a library" "calls no library",
        Reports "passes a message" "passes no message",
        Stores "stores at once" "does not store at once",
        HoldsStore "writes memory" "writes no memory",
        StoresConstant "stores a constant" "stores no constant",
        Loads "loads at once" "does not load at once",
        Computes "computes at once" "does not compute at once",
        Updates "overwrites what was tested" "keeps what was tested",
        Uses "uses the tested value" "ignores the tested value",
        Returns "returns at once" "does not return at once",
        NearsReturn "heads for the return" "puts off the return",
        ReturnsConstant "returns a constant" "returns no constant",
        ReturnsCode "returns an error code" "returns no error code",
        GivesConstant "gives a phi a constant" "gives no phi a constant",
        MayFail "can fail" "cannot fail",
        Joins "joins other paths" "has a block of its own",
        Shared "goes where many branches go" "avoids a block that many branches share",
        Skips "skips an `if` with no `else`" "enters an `if` with no `else`",
        CutsShort "cuts a chain of conditions short" "goes on in a chain of conditions",
        Bypasses "goes straight to where the sides meet" "takes a detour before the sides meet",
        Meets "skips ahead to the join" "has work before the join",
        Escapes "has several ways out" "has at most one way out",
        Records "keeps the tested value for later" "drops the tested value",
        HoldsReport "can pass a message" "can pass no message",
        HoldsCallOut "can call a library" "can call no library",
        Indirect "calls through a pointer" "calls through no pointer",
        LoneCall "makes the only call around" "avoids the only call around",
        Most "holds most of the code around" "holds at most half of the code around",
        Preset "agrees with a phi's constant" "disagrees with a phi's constant",
        TestsAgain "leads to another test" "leads to no other test",
        Retests "tests the same value again" "is done with the tested value",
        Longer "has more code" "has less code",
        FarLonger "has far more code" "has far less code",
        Equal "finds the values equal" "finds the values unequal",
        Below "finds the value lower" "finds the value higher",
        Strict "rules out equality" "allows equality",
        True "finds a flag set" "finds a flag clear",
        Both "needs two conditions at once" "needs just one of two conditions",
    }
    settings {
        Straight "the branch is in no loop",
        InBody "both sides stay in a loop",
        NoExit "neither side leaves a loop",
        Nested "the loop is nested",
        Innermost "the loop has no inner loop",
        Outer "the loop has an inner loop",
        OnlyExit "the loop has one exit",
        ManyExits "the loop has several exits",
        QuietLoop "the loop makes no call",
        SearchLoop "the loop writes no memory",
        SmallLoop "the loop is small",
        LargeLoop "the loop is large",
        Header "the test is in a loop header",
        Latch "the test is in a loop latch",
        Entry "the test is in the entry block",
        Chained "the value was just tested",
        AfterJoin "paths have just joined",
        Guarded "the test directly follows another",
        SmallFunction "the function is small",
        Pointer "pointers are compared",
        Float "floating-point numbers are compared",
        Byte "a byte is tested",
        Wide "a 64-bit number is tested",
        Integer "integers are compared",
        Signed "the comparison is signed",
        Unsigned "the comparison is unsigned",
        Constant "the test is against a constant",
        Variable "neither value is a constant",
        Zero "the test is against zero or null",
        Sign "the sign is tested",
        Negative "the test is against a negative constant",
        Small "the test is against a small constant",
        Moderate "the test is against a moderate constant",
        Large "the test is against a large constant",
        NonZero "the test is against a constant other than zero",
        Loaded "the value is loaded",
        Field "the value is a field",
        Element "the value is an array element",
        Global "the value is a global variable",
        Result "the value is a call's result",
        LibraryResult "the value is a library's result",
        Argument "the value is an argument",
        Masked "the value is masked",
        OneBit "one bit is tested",
        Sum "the value is a sum or difference",
        Scaled "the value is shifted, multiplied or divided",
        Merged "the value is a phi",
        Carried "the value is loop-carried",
        Counter "the value is an induction variable",
        Invariant "the value is loop-invariant",
        AgainstLoad "the other value is loaded",
        AgainstArgument "the other value is an argument",
        AgainstSum "the other value is a sum or difference",
        Fixed "the function never writes the value",
        Written "the function writes the value",
        AgainstFixed "the function never writes the other value",
        Compound "two conditions are combined",
        Diamond "each side has a block of its own",
        Word "a 32-bit number is tested",
        Alike "both values are loaded alike",
    }
}

/// One thing that a rule asks of a side of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchFeature {
    /// The side has this trait, and the other has not.
    Has(SuccessorFeature),
    /// The other side has this trait, and this one has not.
    Lacks(SuccessorFeature),
    /// The branch is in this setting.
    When(ContextFeature),
}

// `FeatureSet` has 64 bits for each kind.
const _: () = assert!((SuccessorFeature::Both as u32) < u64::BITS && (ContextFeature::Alike as u32) < u64::BITS);

/// The clues that hold on one branch.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureSet {
    /// The traits of the false side alone, and of the true side alone, as bits.
    traits: [u64; 2],
    settings: u64,
}

impl FeatureSet {
    /// Whether a clue holds of the true side, or of the false side.
    pub fn holds(&self, clue: BranchFeature, is_true: bool) -> bool {
        let (bits, index) = match clue {
            BranchFeature::Has(it) => (self.traits[usize::from(is_true)], it as u32),
            BranchFeature::Lacks(it) => (self.traits[usize::from(!is_true)], it as u32),
            BranchFeature::When(it) => (self.settings, it as u32),
        };
        bits >> index & 1 == 1
    }

    /// Notes that just one side has a trait.
    pub(crate) fn give(&mut self, it: SuccessorFeature, to_true: bool) {
        self.traits[usize::from(to_true)] |= 1 << it as u32;
    }

    /// Notes the settings that are paired with `true`.
    pub(crate) fn note(&mut self, settings: &[(ContextFeature, bool)]) {
        settings.iter().for_each(|&(it, holds)| self.settings |= u64::from(holds) << it as u32);
    }

    /// The clues that both have.
    pub(crate) fn common(self, other: Self) -> Self {
        Self { traits: [0, 1].map(|it| self.traits[it] & other.traits[it]), settings: self.settings & other.settings }
    }

    /// The evidence once the sides have changed places.
    pub(crate) fn swapped(self) -> Self {
        Self { traits: [self.traits[1], self.traits[0]], ..self }
    }
}
