//! The `System` namespace.

use super::csharp::{class, generic, nothing, spelt, structure};
use super::invoke::{self, action, delegate_type, generic_delegate};
use super::{events, reflection};
use crate::settings::{Era, era};
use crate::vm::class::{Cls, HEADER, code};
use crate::vm::exception::Exception;
use crate::vm::method::Code;
use crate::vm::object::{Obj, Reference, Str};
use crate::vm::registry::{array_of, named};

/// The name, the [type code](code) and the size in bytes of each primitive type.
const PRIMITIVES: [(&str, u8, usize); 15] = [
    ("Void", code::VOID, 1),
    ("Boolean", code::BOOLEAN, 1),
    ("Char", 0x03, 2),
    ("SByte", 0x04, 1),
    ("Byte", 0x05, 1),
    ("Int16", 0x06, 2),
    ("UInt16", 0x07, 2),
    ("Int32", code::I4, 4),
    ("UInt32", 0x09, 4),
    ("Int64", 0x0a, 8),
    ("UInt64", 0x0b, 8),
    ("Single", code::R4, 4),
    ("Double", 0x0d, 8),
    ("IntPtr", 0x18, 8),
    ("UIntPtr", 0x19, 8),
];

/// The built-in exception classes, each with its parent class.
const EXCEPTIONS: [(&str, &str); 17] = [
    ("AggregateException", "Exception"),
    ("SystemException", "Exception"),
    ("ArgumentException", "SystemException"),
    ("ArgumentNullException", "ArgumentException"),
    ("ExecutionEngineException", "SystemException"),
    ("InvalidCastException", "SystemException"),
    ("InvalidOperationException", "SystemException"),
    ("NotImplementedException", "SystemException"),
    ("NotSupportedException", "SystemException"),
    ("NullReferenceException", "SystemException"),
    ("ObjectDisposedException", "InvalidOperationException"),
    ("OperationCanceledException", "SystemException"),
    ("OverflowException", "SystemException"),
    ("TypeInitializationException", "SystemException"),
    ("Reflection.TargetException", "Exception"),
    ("Reflection.TargetInvocationException", "Exception"),
    ("Reflection.TargetParameterCountException", "Exception"),
];

pub fn define_types() {
    define_roots();
    define_structs();

    class(
        "System.Exception",
        "object",
        &["string _message", "System.Exception _innerException"],
    )
    .method("void .ctor()", nothing as Code)
    .method("virtual string get_Message()", message as Code)
    .method(
        "System.Exception get_InnerException()",
        inner_exception as Code,
    );
    for (name, parent) in EXCEPTIONS {
        class(&format!("System.{name}"), &format!("System.{parent}"), &[])
            .method("void .ctor()", nothing as Code);
    }

    generic("System.Collections.Generic.List", 1, |list| {
        let items = array_of(list.arguments[0], 1);
        list.make_class(
            spelt("object"),
            &[(items, "_items"), (spelt("int"), "_size")],
        );
    });
    class("System.Threading.Interlocked", "object", &[]).method(
        "static object CompareExchange(object&, object, object)",
        compare_exchange as Code,
    );

    let holder = class(
        "System.LocalDataStoreHolder",
        "object",
        &["System.LocalDataStore m_Store"],
    )
    .method("virtual void Finalize()", nothing as Code);
    holder.edit(|shape| shape.finalizer = holder.find_method(b"Finalize", Some(0)));
}

fn define_roots() {
    let object = named("System.Object").edit(|shape| {
        shape.code = code::OBJECT;
        shape.instance_size = HEADER;
        shape.holds_references = false;
        shape.is_open = false;
    });
    class("System.ValueType", "object", &[]);
    class("System.Enum", "System.ValueType", &[]);
    // An array's elements leave no room for a declared field.
    class("System.Array", "object", &[]).fix_declared_end();
    for (name, code, size) in PRIMITIVES {
        let primitive = named(&format!("System.{name}"))
            .begin_struct()
            .edit(|shape| {
                shape.code = code;
                shape.instance_size += size;
                shape.value_align = Some(size);
            });
        primitive.add_field(primitive, "m_value", HEADER, false);
    }
    class(
        "System.String",
        "object",
        &["int _stringLength", "System.Char _firstChar"],
    )
    .edit(|shape| shape.code = code::STRING);
    object
        .method("void .ctor()", nothing as Code)
        .method("virtual bool Equals(object)", equals as Code)
        .method("virtual int GetHashCode()", hash_code as Code)
        .method("System.Type GetType()", get_type as Code);
}

fn define_structs() {
    let ticks = if era() == Era::Unity2019 {
        "ulong dateData"
    } else {
        "ulong _dateData"
    };
    structure("System.DateTime", &[ticks]);
    structure("System.TimeSpan", &["long _ticks"]);
    structure(
        "System.Guid",
        &["int _a", "short _b _c", "byte _d _e _f _g _h _i _j _k"],
    );
    if era() >= Era::Unity2022 {
        let decimal = named("System.Decimal").begin_struct();
        for (index, name) in ["flags", "hi", "lo", "mid"].into_iter().enumerate() {
            decimal.overlay_field(spelt("int"), name, 4 * index);
        }
        decimal.overlay_field(spelt("ulong"), "ulomidLE", 8);
        decimal.finish_struct(16);
    }
    generic("System.Nullable", 1, |class| {
        let value = class.arguments[0];
        let flag = spelt("bool");
        class.make_struct(&match era() {
            Era::Unity2019 => [(value, "value"), (flag, "has_value")],
            _ => [(flag, "hasValue"), (value, "value")],
        });
        class.edit(|shape| shape.element = Some(value));
    });
    generic("System.Collections.Generic.KeyValuePair", 2, |class| {
        with_fields(class, &["key", "value"]);
    });
    for arity in 1..=8 {
        generic("System.ValueTuple", arity, |class| {
            with_fields(
                class,
                &[
                    "Item1", "Item2", "Item3", "Item4", "Item5", "Item6", "Item7", "Rest",
                ],
            );
        });
    }
}

/// Makes a struct with a field for each of its type arguments.
fn with_fields(class: Cls, names: &[&str]) {
    let fields = class.arguments.iter().copied().zip(names.iter().copied());
    class.make_struct(&fields.collect::<Vec<_>>());
}

pub fn define_delegates() {
    let is_2019 = era() == Era::Unity2019;
    let home = |parameters| {
        if is_2019 && parameters > 8 {
            "System.Core"
        } else {
            "mscorlib"
        }
    };
    delegate_type("void System.Action()");
    for parameters in 0..=16 {
        let stripped = is_2019 && parameters == 5;
        if parameters > 0 && !stripped {
            generic_delegate(
                &format!("System.Action@{}", home(parameters)),
                parameters,
                action,
            );
        }
        generic_delegate(
            &format!("System.Func@{}", home(parameters)),
            parameters + 1,
            |class| {
                let (result, parameters) =
                    class.arguments.split_last().expect("a Func has a result");
                invoke::instantiate(class, result, parameters);
            },
        );
    }
    generic_delegate("System.Predicate", 1, |class| {
        invoke::instantiate(class, spelt("bool"), &class.arguments);
    });
    generic_delegate("System.Comparison", 1, |class| {
        invoke::instantiate(class, spelt("int"), &[class.arguments[0]; 2]);
    });
    generic_delegate("System.EventHandler", 1, |class| {
        invoke::instantiate(class, spelt("void"), &[spelt("object"), class.arguments[0]]);
    });
    delegate_type("void System.AsyncCallback(System.IAsyncResult)");
    delegate_type("void System.Threading.WaitCallback(object)");

    class("System.EventArgs", "object", &[]).method("void .ctor()", nothing as Code);
    class(
        "System.UnhandledExceptionEventArgs",
        "System.EventArgs",
        &[],
    );
    delegate_type("void System.EventHandler(object, System.EventArgs)");
    delegate_type(
        "void System.UnhandledExceptionEventHandler(object, System.UnhandledExceptionEventArgs)",
    );
    let domain = class(
        "System.AppDomain",
        "object",
        &[
            "System.EventHandler ProcessExit",
            "System.UnhandledExceptionEventHandler UnhandledException",
        ],
    );
    events::add_accessors(domain.shape().fields[1], "UnhandledException");
}

extern "C" fn equals(this: Obj, other: Option<Obj>) -> bool {
    Some(this) == other
}

extern "C" fn hash_code(this: Obj) -> i32 {
    (this.address().addr() >> 4) as i32
}

extern "C" fn get_type(this: Obj) -> Obj {
    reflection::type_object(this.class.into())
}

extern "C" fn message(this: &Exception) -> Option<&'static Str> {
    this.message.get()
}

extern "C" fn inner_exception(this: &Exception) -> Option<Obj> {
    this.inner.get()
}

extern "C" fn compare_exchange(
    place: &Reference,
    value: Option<Obj>,
    expected: Option<Obj>,
) -> Option<Obj> {
    place.compare_exchange(value, expected)
}
