//! The kinds of token, and sets of them.

macro_rules! kinds {
    (words { $($word:ident $spelled:literal)* } symbols { $($symbol:ident $drawn:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            Name,
            $($word,)*
            $($symbol,)*
            Number,
            Str,
            MlirType,
            MlirAttribute,
            Comment,
            UnclosedStr,
            Unknown,
        }

        impl Kind {
            pub fn of_word(word: &str) -> Kind {
                match word {
                    $($spelled => Kind::$word,)*
                    _ => Kind::Name,
                }
            }

            /// How the token is written, if all of its kind are written alike.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Kind::$word => Some($spelled),)*
                    $(Kind::$symbol => Some($drawn),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    words {
        // These start an item, and are names elsewhere.
        Use "use" Rule "rule" Cost "cost" Pat "pat" Fn "fn" Fact "fact" Op "op" Class "class" Retype "retype" Set "set"
        Pipeline "pipeline" Test "test" Param "param" Hint "hint"
        // These are names too, except where their syntax follows.
        Pub "pub" Match "match" Blocks "blocks" Yields "yields" By "by"
        // These are names only of fields and members.
        Underscore "_" True "true" False "false" Inf "inf" Nan "nan" If "if" Else "else" For "for" In "in" Let "let"
    }
    symbols {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        Comma "," Semicolon ";" Colon ":" Dot "." Hash "#" At "@" Caret "^" Tilde "~" Bang "!"
        Assign "=" PlusAssign "+=" Arrow "->" Rewrites "=>" BothWays "<=>"
        Bar "|" OrOr "||" AndAnd "&&" Equal "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">="
        DotDot ".." PlusPlus "++" Plus "+" Minus "-" Star "*" Slash "/" Percent "%"
    }
}

/// A set of kinds.
#[derive(Clone, Copy)]
pub struct Kinds(u128);

impl Kinds {
    pub const ITEM_KEYWORDS: Kinds = Kinds::span(Kind::Use, Kind::Hint);
    pub const NAMES: Kinds = Kinds::span(Kind::Name, Kind::By);
    pub const WORDS: Kinds = Kinds::span(Kind::Name, Kind::Let);
    pub const OPENERS: Kinds = Kinds::of(&[Kind::OpenParen, Kind::OpenBracket, Kind::OpenBrace]);
    pub const CLOSERS: Kinds = Kinds::of(&[Kind::CloseParen, Kind::CloseBracket, Kind::CloseBrace]);

    pub const fn of(kinds: &[Kind]) -> Kinds {
        match kinds {
            [] => Kinds(0),
            [first, rest @ ..] => Kinds::of(rest).with(*first),
        }
    }

    /// The kinds declared from `first` to `last`.
    pub const fn span(first: Kind, last: Kind) -> Kinds {
        Kinds((2 << last as u8) - (1 << first as u8))
    }

    pub const fn with(self, kind: Kind) -> Kinds {
        Kinds(self.0 | 1 << kind as u8)
    }

    pub const fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 == 1
    }
}
