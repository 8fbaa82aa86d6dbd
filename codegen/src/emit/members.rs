//! Generates the functions of a member, and the constant through which they reach the game.

use il2cpp_delegates_abi::description::MemberKind;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::emitter::Emitter;
use super::tokens::{c_string, doc};
use crate::model::{Accessor, Class, Input, ItemTable, Member, Ty, Value};
use crate::names;
use crate::rust::{self, Scope};
use crate::syntax::Mode;

/// The parts of a member's code that depend on whether it is static.
struct Receiver {
    /// The first type argument of the member's constant.
    owner: TokenStream,
    /// The function's first parameter, with its comma.
    parameter: Option<TokenStream>,
    /// What the function passes to the constant.
    argument: TokenStream,
}

/// The code for one accessor, apart from its types.
struct Frame {
    receiver: Receiver,
    /// The doc comment of its functions.
    summary: TokenStream,
    constant: Ident,
    /// The names of its functions. A writable field has two.
    functions: Vec<Ident>,
}

/// The constant's type, without `rt::`, and its type arguments.
type Handle = (&'static str, TokenStream);

impl Emitter<'_> {
    /// Generates the items of `member`. `scope` has the names that its class's impl uses.
    pub(super) fn member(&self, class: &Class, member: &Member, scope: &mut Scope) -> TokenStream {
        let is_static = member.declared.is_static;
        let mut names = names::functions_of(member, &member.rust).into_iter();
        let mut items = TokenStream::new();
        for accessor in &member.accessors {
            let count = 1 + usize::from(accessor.is_writable);
            let functions: Vec<_> = names.by_ref().take(count).collect();
            let frame = Frame {
                receiver: Receiver::new(is_static),
                summary: doc(&format!("`{}`", member.declared.csharp())),
                constant: rust::ident(&scope.claim(&rust::sanitize(&functions[0].to_uppercase()))),
                functions: functions.iter().map(|it| rust::ident(it)).collect(),
            };
            let ((kind, arguments), code) = match accessor.kind {
                MemberKind::Field => self.field(&frame, &accessor.value),
                MemberKind::Method if member.declared.is_constructor() => {
                    self.constructor(&frame, accessor)
                }
                MemberKind::Method => self.method(&frame, accessor),
                MemberKind::Event | MemberKind::UnityEvent => self.event(&frame, &accessor.value),
            };
            let about = doc(&format!("The declaration behind `{}`.", functions[0]));
            let constant = &frame.constant;
            let kind = format_ident!("{kind}");
            let description = c_string(self.model.describe_member(class.item, member, accessor));
            items.extend(quote! {
                #about
                pub const #constant: rt::#kind<#arguments> = rt::member!(#kind, #description);
                #code
            });
        }
        items
    }

    fn field(&self, frame: &Frame, value: &Value) -> (Handle, TokenStream) {
        let Frame {
            summary, constant, ..
        } = frame;
        let Receiver {
            owner,
            parameter,
            argument,
        } = &frame.receiver;
        let marker = self.value_marker(value);
        let owned = self.value_owned(value);
        let getter = &frame.functions[0];
        // A read is so short that a call would double its time, if the mod has its bindings in another crate.
        let mut code = quote! {
            #summary
            #[inline]
            pub fn #getter(#parameter) -> rt::Result<#owned> { Self::#constant.__get(#argument) }
        };
        if let Some(setter) = frame.functions.get(1) {
            let (ty, input) = self.input(Mode::Value, value, &format_ident!("value"));
            let signature = quote!(#setter(#parameter value: #ty) -> rt::Result<()>);
            let has_pointers = self.model.layout(&value.ty).holds.pointers;
            code.extend(function(
                frame,
                signature,
                has_pointers,
                "__set",
                quote!(#argument, #input),
            ));
        }
        (("Field", quote!(#owner, #marker)), code)
    }

    fn method(&self, frame: &Frame, accessor: &Accessor) -> (Handle, TokenStream) {
        let Receiver {
            owner,
            parameter,
            argument,
        } = &frame.receiver;
        let name = &frame.functions[0];
        let (parameters, inputs) = self.inputs(&accessor.inputs);
        let owned = self.value_owned(&accessor.value);
        let signature = quote!(#name(#parameter #parameters) -> rt::Result<#owned>);
        let has_pointers = self.takes_pointers(accessor);
        let code = function(
            frame,
            signature,
            has_pointers,
            "__call",
            quote!(#argument, #inputs),
        );
        let marker = self.signature_marker(accessor);
        (("Method", quote!(#owner, #marker)), code)
    }

    fn constructor(&self, frame: &Frame, accessor: &Accessor) -> (Handle, TokenStream) {
        let name = &frame.functions[0];
        let (parameters, inputs) = self.inputs(&accessor.inputs);
        let signature = quote!(#name(#parameters) -> rt::Result<rt::SafePtr<Self>>);
        let code = function(
            frame,
            signature,
            self.takes_pointers(accessor),
            "__call",
            inputs,
        );
        let marker = self.signature_marker(accessor);
        (("Constructor", quote!(Self, #marker)), code)
    }

    fn event(&self, frame: &Frame, value: &Value) -> (Handle, TokenStream) {
        let Frame {
            summary, constant, ..
        } = frame;
        let name = &frame.functions[0];
        let delegate = self.value_marker(value);
        let code = match frame.receiver.parameter {
            Some(_) => {
                quote!(#name(&self) -> rt::Event<'_, #delegate> { Self::#constant.__of(self) })
            }
            None => quote!(#name() -> rt::Event<'static, #delegate> { Self::#constant }),
        };
        (
            ("Event", quote!('static, #delegate)),
            quote!(#summary pub fn #code),
        )
    }

    fn takes_pointers(&self, accessor: &Accessor) -> bool {
        let mut inputs = accessor.inputs.iter();
        inputs.any(|it| self.model.layout(&it.value.ty).holds.pointers)
    }

    /// Returns the function pointer type that stands for a method's signature.
    fn signature_marker(&self, accessor: &Accessor) -> TokenStream {
        let safety = self.takes_pointers(accessor).then(|| quote!(unsafe));
        let parameters = (accessor.inputs.iter())
            .map(|it| self.parameter_marker(it.mode, &it.value.ty, self.value_marker(&it.value)));
        let result = (accessor.value.ty != Ty::Void).then(|| self.value_marker(&accessor.value));
        let result = result.into_iter();
        quote!(#safety fn(#(#parameters),*) #(-> #result)*)
    }

    /// Returns a function's parameters, and the tuple that passes them on.
    fn inputs(&self, inputs: &[Input]) -> (TokenStream, TokenStream) {
        let mut scope = Scope::default();
        let mut parameters = Vec::new();
        let mut passed = Vec::new();
        for (input, number) in inputs.iter().zip(1..) {
            let name = self
                .names
                .member_parameter(&mut scope, input.name.as_deref(), number);
            let (ty, expression) = self.input(input.mode, &input.value, &name);
            parameters.push(quote!(#name: #ty));
            passed.push(expression);
        }
        let comma = (passed.len() == 1).then(|| quote!(,));
        (quote!(#(#parameters),*), quote!((#(#passed),* #comma)))
    }

    /// Returns the type as which a function takes a value, and the expression that converts the
    /// variable `name` to what the constant takes.
    fn input(&self, mode: Mode, value: &Value, name: &Ident) -> (TokenStream, TokenStream) {
        let marker = self.value_marker(value);
        let any = quote!('_);
        match (mode, &value.ty) {
            (_, ty) if self.model.is_opaque(ty) => {
                (quote!(rt::OpaqueRef<'_, #marker>), quote!(#name))
            }
            (Mode::Ref | Mode::Out, _) => {
                let owned = self.value_owned(value);
                (quote!(&mut #owned), quote!(#name))
            }
            (_, ty) if self.model.is_reference(ty) => (
                quote!(impl rt::Argument<#marker>),
                quote!(rt::lend(&#name.__pass()?)),
            ),
            (_, Ty::Nullable(inner)) => {
                let inner = self.argument(inner, &any);
                (
                    quote!(::core::option::Option<#inner>),
                    quote!(rt::Nullable::from(#name)),
                )
            }
            (_, ty) => (self.argument(ty, &any), quote!(#name)),
        }
    }

    fn value_marker(&self, value: &Value) -> TokenStream {
        match value.delegate {
            Some(index) => self.names.delegate(index).into_token_stream(),
            None => self.marker(&value.ty),
        }
    }

    fn value_owned(&self, value: &Value) -> TokenStream {
        match value.delegate.map(|index| self.names.delegate(index)) {
            Some(delegate) => quote!(::core::option::Option<#delegate>),
            None => self.owned(&value.ty),
        }
    }
}

impl Receiver {
    fn new(is_static: bool) -> Self {
        match is_static {
            true => Self {
                owner: quote!(rt::Static),
                parameter: None,
                argument: quote!(&rt::Static),
            },
            false => Self {
                owner: quote!(Self),
                parameter: Some(quote!(&self,)),
                argument: quote!(self),
            },
        }
    }
}

/// Generates a function that passes `arguments` to an `operation` of the constant. If they hold a raw
/// pointer, the function is `unsafe`.
fn function(
    frame: &Frame,
    signature: TokenStream,
    has_pointers: bool,
    operation: &str,
    arguments: TokenStream,
) -> TokenStream {
    let Frame {
        summary, constant, ..
    } = frame;
    if !has_pointers {
        let operation = format_ident!("{operation}");
        return quote!(#summary pub fn #signature { Self::#constant.#operation(#arguments) });
    }
    let operation = format_ident!("{operation}_trusted");
    quote! {
        #summary
        #[doc = ""]
        #[doc = " # Safety"]
        #[doc = ""]
        #[doc = " The raw pointers are valid for whatever the game does with them."]
        pub unsafe fn #signature { unsafe { Self::#constant.#operation(#arguments) } }
    }
}
