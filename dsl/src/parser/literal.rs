//! The values of numbers and strings.

use std::str::Chars;

use crate::ast::ExprKind;

/// The value of a number token, or of `inf` or `nan`, negated if `negative`.
pub fn number(text: &str, negative: bool, approximate: bool) -> Result<ExprKind, String> {
    let digits = text.replace('_', "");
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits.as_str(), 10), |hex| (hex, 16));
    let malformed = || format!("`{text}` is not a number");
    let is_integer = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    let magnitude = if is_integer {
        let too_large = || format!("`{text}` does not fit in a signed 64-bit integer");
        let magnitude = i128::from_str_radix(digits, radix).map_err(|_| too_large())?;
        if !(approximate || negative && magnitude == 0) {
            return i64::try_from(if negative { -magnitude } else { magnitude })
                .map(ExprKind::Int)
                .map_err(|_| too_large());
        }
        magnitude as f64
    } else if radix == 10 {
        digits.parse().map_err(|_| malformed())?
    } else {
        return Err(malformed());
    };
    if magnitude.is_infinite() && text != "inf" {
        return Err(format!("`{text}` is too large for a 64-bit float"));
    }
    let value = if negative { -magnitude } else { magnitude };
    Ok(if approximate { ExprKind::Approximately(value) } else { ExprKind::Float(value) })
}

/// The contents of a string token.
pub fn string(quoted: &str) -> Result<String, String> {
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        text.push_str(plain);
        let mut characters = escaped.chars();
        let bad_escape = || format!("`\\{}` is not a valid escape here", escaped.chars().next().unwrap_or_default());
        text.push(escape(&mut characters).ok_or_else(bad_escape)?);
        rest = characters.as_str();
    }
    Ok(text + rest)
}

fn escape(characters: &mut Chars<'_>) -> Option<char> {
    let (digits, rest, limit) = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        '0' => return Some('\0'),
        literal @ ('\\' | '"' | '\'') => return Some(literal),
        'x' => characters.as_str().split_at_checked(2).map(|(digits, rest)| (digits, rest, '\x7f'))?,
        'u' => {
            characters.as_str().strip_prefix('{')?.split_once('}').map(|(digits, rest)| (digits, rest, char::MAX))?
        }
        _ => return None,
    };
    *characters = rest.chars();
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        .filter(|&character| character <= limit && !digits.starts_with('+'))
}
