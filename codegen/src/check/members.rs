//! Checks the types of a complete member, and turns it into the functions that are generated for it.

use il2cpp_delegates_abi::description::MemberKind;

use super::checker::Checker;
use super::known::generic_method;
use super::lower::not_void;
use super::written::unity_event_of;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::model::{Accessor, Delegate, Input, Member, Ty, Value};
use crate::primitive;
use crate::syntax::{self, Form, Mode, Name, Parameter, Shape, Type};

impl Checker<'_> {
    /// Lowers a resolved member. Its Rust name is left for the caller to choose.
    pub(super) fn lower_member(
        &mut self,
        mut declared: syntax::Member,
        field: Option<String>,
    ) -> Option<Member> {
        if declared.name == ".cctor" || declared.is_constructor() && declared.is_static {
            let problem = Problem::new(declared.span, "a static constructor cannot be declared");
            return self.fail(problem.note("it runs by itself before a static member is used"));
        }
        if field.is_some() && !matches!(declared.form, Form::Event(_)) {
            return self.fail(Problem::new(
                declared.span,
                "`field` goes only with an event",
            ));
        }
        let accessors = match self.unity_listener(&declared) {
            Some(action) => {
                // Only the event's arguments matter, so a subclass needs no declaration.
                declared.form = Form::Field {
                    ty: unity_event_of(&action),
                    is_read_only: false,
                };
                vec![self.event(&declared, &Type::Named(action), MemberKind::UnityEvent)?]
            }
            None => self.accessors(&declared)?,
        };
        Some(Member {
            declared,
            rust: String::new(),
            field,
            accessors,
        })
    }

    fn accessors(&mut self, member: &syntax::Member) -> Option<Vec<Accessor>> {
        Some(match &member.form {
            Form::Generic => return self.fail(generic_method(member)),
            Form::Name { .. } => {
                let message = format!("`{}` needs its type, or a `dump` that has it", member.name);
                return self.fail(Problem::new(member.span, message).help(
                    "write it as C# does, such as `int Count { get; }` or `void Load(string path)`",
                ));
            }
            Form::Event(ty) => vec![self.event(member, ty, MemberKind::Event)?],
            Form::Field { ty, is_read_only } => {
                let value = self.value(ty, Some("the type of a field"))?;
                self.keep(not_void(value.ty.clone(), ty.span(), "a field"))?;
                vec![Accessor {
                    is_writable: !is_read_only,
                    ..Accessor::new(MemberKind::Field, &member.name, value, Vec::new())
                }]
            }
            Form::Method(signature) => {
                vec![self.method(&member.name, &signature.result, &signature.parameters)?]
            }
            Form::Property {
                ty,
                indices,
                has_getter,
                has_setter,
            } => {
                let value = Parameter {
                    mode: Mode::Value,
                    ty: ty.clone(),
                    name: Some("value".to_owned()),
                };
                // The setter is checked even if it is not wanted, because it refuses `void`.
                let void = Type::rooted(primitive::VOID, Vec::new(), member.span);
                let parameters = [&indices[..], &[value]].concat();
                if parameters.len() > crate::limits::PARAMETERS {
                    return self.fail(Problem::new(
                        member.span,
                        "this indexer has too many indices",
                    ));
                }
                let setter = Accessor {
                    is_setter: true,
                    ..self.method(&member.accessor_name("set_"), &void, &parameters)?
                };
                let getter = self.method(&member.accessor_name("get_"), ty, indices)?;
                let wanted = [(getter, has_getter), (setter, has_setter)].into_iter();
                wanted.filter(|(_, has)| **has).map(|(it, _)| it).collect()
            }
        })
    }

    fn method(&mut self, name: &str, result: &Type, parameters: &[Parameter]) -> Option<Accessor> {
        let result = self.value(result, Some("returned by value"));
        let inputs: Vec<_> = parameters.iter().map(|it| self.input(it)).collect();
        let inputs = inputs.into_iter().collect::<Option<_>>()?;
        Some(Accessor::new(MemberKind::Method, name, result?, inputs))
    }

    fn input(&mut self, Parameter { mode, ty, name }: &Parameter) -> Option<Input> {
        let value = self.value(ty, (*mode == Mode::Value).then_some("passed by value"))?;
        self.warn_if_opaque(&value.ty, ty.span());
        self.keep(not_void(value.ty.clone(), ty.span(), "a parameter"))?;
        Some(Input {
            mode: *mode,
            value,
            name: name.clone(),
        })
    }

    fn event(&mut self, member: &syntax::Member, ty: &Type, kind: MemberKind) -> Option<Accessor> {
        let Type::Named(name) = ty else {
            let message = format!("`{}` is not a delegate type", ty.csharp());
            return self.fail(Problem::new(ty.span(), message));
        };
        let value = Value {
            delegate: Some(self.member_delegate(name)?),
            ty: self.use_type(ty)?,
        };
        Some(Accessor::new(kind, &member.name, value, Vec::new()))
    }

    /// Lowers a type that a member takes or returns. `role` says how, if the value is copied.
    fn value(&mut self, ty: &Type, role: Option<&str>) -> Option<Value> {
        let lowered = match role {
            Some(role) => self.use_by_value(ty, role),
            None => self.use_type(ty),
        }?;
        let delegate = match (ty, &lowered) {
            (Type::Named(name), Ty::Item(_)) => self.delegate_if_usable(name),
            _ => None,
        };
        Some(Value {
            ty: lowered,
            delegate,
        })
    }

    /// Returns the delegate that a member's value of the type `name` is. If the type is a delegate
    /// type that cannot be declared, the value is an object like any other.
    fn delegate_if_usable(&mut self, name: &Name) -> Option<usize> {
        let is_delegate = self
            .catalog
            .definition(name)
            .is_some_and(|it| it.is_delegate);
        if !is_delegate {
            return self.declared_delegate(name);
        }
        self.attempt(|this| this.member_delegate(name)).ok()
    }

    fn declared_delegate(&self, name: &Name) -> Option<usize> {
        // An entry of `[delegates]` may add an assembly to the name that other uses give the type.
        let is_same = |it: &Delegate| {
            let unqualified = || Name {
                assembly: None,
                ..it.name.clone()
            };
            it.name.path == name.path
                && [it.name.canonical(), unqualified().canonical()].contains(&name.canonical())
        };
        self.delegates.iter().position(is_same)
    }

    /// Returns the first entry of `[delegates]` for the type `name`, and adds one if there is none.
    fn member_delegate(&mut self, name: &Name) -> Option<usize> {
        if let Some(index) = self.declared_delegate(name) {
            return Some(index);
        }
        let signature = match self.catalog.shape(name) {
            Some(Ok(Shape::Delegate(signature))) => signature,
            Some(Ok(_)) => return self.fail(self.not_a_delegate(name)),
            Some(Err(problem)) => return self.fail(problem),
            None => {
                let message = format!("the signature of `{}` is not known", name.csharp());
                let problem = Problem::new(name.span, message);
                let problem = self.catalog.suggest(problem, name, |it| it.is_delegate);
                return self.fail(problem.help("declare it under `[delegates]`, or name a `dump`"));
            }
        };
        let signature = self.resolve_signature(&signature, Context::Inside(name))?;
        let delegate = self.lower_delegate(None, name.clone(), signature)?;
        self.delegates.push(delegate);
        Some(self.delegates.len() - 1)
    }
}
