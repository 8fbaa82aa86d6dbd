//! Checks the underlying type and the constants of an enum.

use super::checker::Checker;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::model::Kind;
use crate::primitive::Primitive;
use crate::syntax::{Constant, Parsed, Type};

impl Checker<'_> {
    /// Checks an enum. A constant that is out of range is left out, and is an error if the author
    /// wrote it.
    pub(super) fn enumeration(
        &mut self,
        underlying: &Type,
        constants: &[Constant],
        context: Context<'_>,
    ) -> Parsed<Kind> {
        let resolved = self.catalog.resolve(underlying, context)?;
        let integer = match &resolved {
            Type::Named(name) => {
                Primitive::named(&name.path).and_then(|found| Some((found, found.enum_range()?)))
            }
            _ => None,
        };
        let Some((underlying, range)) = integer else {
            return Err(Problem::new(
                resolved.span(),
                format!("an enum cannot be based on `{}`", resolved.csharp()),
            )
            .help("use `byte`, `sbyte`, `short`, `ushort`, `int`, `uint`, `long` or `ulong`"));
        };
        for constant in constants {
            self.catalog.expansion.add_text(&constant.name);
        }
        let (constants, unfit): (Vec<_>, Vec<_>) = constants
            .iter()
            .cloned()
            .partition(|c| range.contains(&c.value));
        for Constant { value, span, .. } in unfit
            .into_iter()
            .filter(|_| matches!(context, Context::File))
        {
            let problem = Problem::new(
                span,
                format!("{value} does not fit in `{}`", underlying.keyword),
            );
            self.problems.push(problem.note(format!(
                "its range is {} to {}",
                range.start(),
                range.end()
            )));
        }
        Ok(Kind::Enum {
            underlying,
            constants,
        })
    }
}
