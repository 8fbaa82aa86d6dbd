// The game's side of a call, for any signature: what IL2CPP generates for a delegate's Invoke, for
// a method and for its invoker. ERA is 2019 or 6000.
//
// `make` draws a value from the tape and `see` reports one to it; see src/tape.rs.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// IL2CPP writes an empty struct with an empty anonymous struct inside, which GCC warns about.
#pragma GCC diagnostic ignored "-Wmissing-declarations"

struct Object;
using Code = void (*)();

struct MethodInfo {
    Code code;
#if ERA == 2019
    void *(*invoker)(Code, const MethodInfo *, Object *target, void **args);
#else
    Code virtual_code;
    void (*invoker)(Code, const MethodInfo *, Object *target, void **args, void *result);
#endif
};

// Mirrors `Native` in src/native.rs.
struct Case {
    void (*call_directly)(const MethodInfo *, Object *target);
    void (*call_invoker)(const MethodInfo *, Object *target);
    void (*implement)(MethodInfo *);
    void (*compile_invoke)(MethodInfo *);
};

// The leading fields of a managed delegate.
struct Delegate {
    void *unused[4];
    Object *target;
    const MethodInfo *method;
};

extern "C" {
uint64_t conventions_draw(uint32_t bits, bool is_signed);
Object *conventions_draw_object();
void conventions_see(uint64_t word);
void *conventions_box_result(const MethodInfo *, const void *value);
}

namespace {

template <class T> struct Nullable {
#if ERA == 2019
    T value;
    bool has_value;
#else
    bool has_value;
    T value;
#endif
};

template <class T, size_t LENGTH> struct FixedBuffer {
    union {
        struct {
            T first;
        };
        uint8_t padding[sizeof(T) * LENGTH];
    };
};

template <class T> using IfScalar = std::enable_if_t<std::is_scalar_v<T>>;

template <class T> IfScalar<T> make(T &value) {
    uint64_t word;
    if constexpr (std::is_same_v<T, Object *>)
        word = reinterpret_cast<uintptr_t>(conventions_draw_object());
    else
        word = conventions_draw(std::is_same_v<T, bool> ? 1 : 8 * sizeof(T), std::is_integral_v<T> && std::is_signed_v<T>);
    std::memcpy(&value, &word, sizeof value);
}

// Integers are widened here. The compiler may assume that the other side has already extended a
// narrow argument, so a missing extension shows up as a wrong value.
template <class T> IfScalar<T> see(T value) {
    uint64_t word = 0;
    if constexpr (std::is_integral_v<T>)
        word = static_cast<uint64_t>(value);
    else
        std::memcpy(&word, &value, sizeof value);
    conventions_see(word);
}

// Returns a new random value, whose padding is filled with junk.
template <class T> T made() {
    T value;
    std::memset(&value, 0xA5, sizeof value);
    make(value);
    return value;
}

template <class T> void make(Nullable<T> &nullable) {
    make(nullable.has_value);
    nullable.value = nullable.has_value ? made<T>() : T();
}

template <class T> void see(Nullable<T> nullable) {
    see(nullable.has_value);
    if (nullable.has_value)
        see(nullable.value);
}

template <class T, size_t LENGTH> void make(FixedBuffer<T, LENGTH> &buffer) {
    T elements[LENGTH];
    for (T &element : elements)
        make(element);
    std::memcpy(&buffer, elements, sizeof elements);
}

template <class T, size_t LENGTH> void see(FixedBuffer<T, LENGTH> buffer) {
    T elements[LENGTH];
    std::memcpy(elements, &buffer, sizeof elements);
    for (T element : elements)
        see(element);
}

// Value, In and Ref are the kinds of parameter. An instance is the caller's variable, with the
// caller's steps as its methods. The static functions are the callee's steps.
template <class T> struct Value {
    using Passed = T;
    T variable;

    void prepare() { variable = made<T>(); }
    T pass() { return variable; }
    void review() {}
    void *entry() {
        if constexpr (std::is_pointer_v<T>)
            return variable;
        else
            return &variable;
    }

    static void read(T value) { see(value); }
    static void write(T) {}
    static T unpack(void *entry) {
        if constexpr (std::is_pointer_v<T>)
            return static_cast<T>(entry);
        else
            return *static_cast<T *>(entry);
    }
};

template <class T> struct In : Value<T> {
    using Passed = T *;

    T *pass() { return &this->variable; }
    void *entry() { return pass(); }

    static void read(T *place) { see(*place); }
    static void write(T *) {}
    static T *unpack(void *entry) { return static_cast<T *>(entry); }
};

template <class T> struct Ref : In<T> {
    void review() { see(this->variable); }
    static void write(T *place) { *place = made<T>(); }
};

#if ERA == 2019
// Reads an invoker's result. A pointer or a reference is not boxed, and a Nullable is boxed as its
// value or as null.
template <class T> void unbox(void *box, T &value) {
    if constexpr (std::is_pointer_v<T>)
        value = static_cast<T>(box);
    else
        std::memcpy(&value, static_cast<void **>(box) + 2, sizeof value);
}

template <class T> void unbox(void *box, Nullable<T> &nullable) {
    nullable.has_value = box != nullptr;
    if (box)
        unbox(box, nullable.value);
}
#endif

template <class R, class... P> struct Signature {
    static constexpr bool IS_VOID = std::is_void_v<R>;
    using Indices = std::index_sequence_for<P...>;
    using Static = R (*)(typename P::Passed..., const MethodInfo *);
    using Instance = R (*)(Object *, typename P::Passed..., const MethodInfo *);

    static R directly(const MethodInfo *method, Object *target, P &...p) {
        if (target)
            return reinterpret_cast<Instance>(method->code)(target, p.pass()..., method);
        return reinterpret_cast<Static>(method->code)(p.pass()..., method);
    }

    static R through_invoker(const MethodInfo *method, Object *target, P &...p) {
        void *entries[] = {nullptr, p.entry()...};
        std::conditional_t<IS_VOID, char, R> result{};
#if ERA == 2019
        [[maybe_unused]] void *box = method->invoker(method->code, method, target, entries + 1);
        if constexpr (!IS_VOID)
            unbox(box, result);
#else
        // For void, IL2CPP passes the last argument again where the result belongs.
        method->invoker(method->code, method, target, entries + 1, IS_VOID ? entries[sizeof...(P)] : &result);
#endif
        return static_cast<R>(result);
    }

    static void exchange(R (*path)(const MethodInfo *, Object *, P &...), const MethodInfo *method, Object *target, P &&...p) {
        (p.prepare(), ...);
        if constexpr (IS_VOID) {
            path(method, target, p...);
            (p.review(), ...);
        } else {
            R result = path(method, target, p...);
            (p.review(), ...);
            see(result);
        }
    }

    static void call_directly(const MethodInfo *method, Object *target) { exchange(directly, method, target, P()...); }
    static void call_invoker(const MethodInfo *method, Object *target) { exchange(through_invoker, method, target, P()...); }

    // Plays a static method of the game.
    static R callee(typename P::Passed... arguments, const MethodInfo *) {
        (P::read(arguments), ...);
        (P::write(arguments), ...);
        if constexpr (!IS_VOID)
            return made<R>();
    }

    // Calls `method` itself or, if it is a delegate type's Invoke, the method of the delegate `self`.
    template <bool IS_INVOKE, size_t... I>
    static R spread(const MethodInfo *method, Object *self, [[maybe_unused]] void **args, std::index_sequence<I...>) {
        if constexpr (IS_INVOKE) {
            const auto *delegate = reinterpret_cast<const Delegate *>(self);
            method = delegate->method;
            if (delegate->target)
                return reinterpret_cast<Instance>(method->code)(delegate->target, P::unpack(args[I])..., method);
        }
        return reinterpret_cast<Static>(method->code)(P::unpack(args[I])..., method);
    }

#if ERA == 2019
    template <bool IS_INVOKE> static void *invoker(Code, const MethodInfo *method, Object *self, void **args) {
        if constexpr (IS_VOID) {
            spread<IS_INVOKE>(method, self, args, Indices());
            return nullptr;
        } else if constexpr (std::is_pointer_v<R>) {
            return spread<IS_INVOKE>(method, self, args, Indices());
        } else {
            R result = spread<IS_INVOKE>(method, self, args, Indices());
            return conventions_box_result(method, &result);
        }
    }
#else
    template <bool IS_INVOKE>
    static void invoker(Code, const MethodInfo *method, Object *self, void **args, [[maybe_unused]] void *result) {
        if constexpr (IS_VOID)
            spread<IS_INVOKE>(method, self, args, Indices());
        else
            *static_cast<R *>(result) = spread<IS_INVOKE>(method, self, args, Indices());
    }
#endif

    static void implement(MethodInfo *method) {
        method->code = reinterpret_cast<Code>(callee);
        method->invoker = invoker<false>;
#if ERA != 2019
        method->virtual_code = method->code;
#endif
    }

    static void compile_invoke(MethodInfo *invoke) { invoke->invoker = invoker<true>; }

    static constexpr Case entries() { return {call_directly, call_invoker, implement, compile_invoke}; }
};

} // namespace
