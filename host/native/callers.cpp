// Implements a delegate's `Invoke` for each signature that the host treats as compiled into the
// game. The calling convention comes from the C++ compiler, as it does in a game.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// Whether a call leaves out a null target when its first argument is a reference. IL2CPP does so in
// the 2019 era, because it assumes that this argument is the method's `this`.
extern "C" bool il2cpp_host_omits_null_targets();

namespace {

struct Delegate;
using Code = void (*)();
using Ref = void *;

struct Vector3 {
    float x, y, z;
};

// The shapes of Unity 6000.3. An `EntityId` has a `Size`, which IL2CPP implements as this union.
struct EntityId {
    union {
        int32_t data;
        uint8_t size[4];
    };
};

struct SceneHandle {
    EntityId value;
};

struct Scene {
    SceneHandle handle;
};

struct DelegateArray {
    void *klass, *monitor, *bounds;
    size_t length;
    const Delegate *const *items() const { return reinterpret_cast<const Delegate *const *>(this + 1); }
};

// Mirrors `Delegate` in src/managed/delegate.rs.
struct Delegate {
    void *klass, *monitor;
    Code method_ptr, invoke_impl;
    Ref target;
    const void *method;
    Ref receiver;
    const DelegateArray *delegates;
    bool is_static, skipped_in_multicast;
};

template <class... Args> constexpr bool starts_with_reference = false;
template <class... Rest> constexpr bool starts_with_reference<Ref, Rest...> = true;

template <class R, class... Args> struct Signature {
    static R call(const Delegate *self, Args... args) {
        if (self->is_static || (starts_with_reference<Args...> && !self->receiver && il2cpp_host_omits_null_targets()))
            return reinterpret_cast<R (*)(Args..., const void *)>(self->method_ptr)(args..., self->method);
        return reinterpret_cast<R (*)(Ref, Args..., const void *)>(self->method_ptr)(self->receiver, args..., self->method);
    }

    static R invoke(const Delegate *self, Args... args, const void *) {
        if (!self->delegates)
            return call(self, args...);
        auto item = self->delegates->items();
        for (auto last = item + self->delegates->length - 1; item != last; ++item)
            if (!(*item)->skipped_in_multicast)
                call(*item, args...);
        return (*item)->skipped_in_multicast ? R() : call(*item, args...);
    }

    template <class T> static T unpack(void *arg) {
        if constexpr (std::is_pointer_v<T>)
            return arg;
        else
            return *static_cast<T *>(arg);
    }

    template <size_t... I>
    static R spread(const Delegate *self, [[maybe_unused]] void **args, std::index_sequence<I...>) {
        return invoke(self, unpack<Args>(args[I])..., nullptr);
    }

    static void invoker(Code, const void *, const Delegate *self, void **args, [[maybe_unused]] void *result) {
        if constexpr (std::is_void_v<R>)
            spread(self, args, std::index_sequence_for<Args...>());
        else
            *static_cast<R *>(result) = spread(self, args, std::index_sequence_for<Args...>());
    }
};

struct Compiled {
    const char *key;
    Code invoke, invoker;
};

template <class R, class... Args> Compiled compile(const char *key) {
    using S = Signature<R, Args...>;
    return {key, reinterpret_cast<Code>(S::invoke), reinterpret_cast<Code>(S::invoker)};
}

// A key has one letter for the result and then one for each parameter; `compiled` in
// src/managed/invoke.rs builds the same keys. A bool is declared as a byte, so that values other
// than 0 and 1 reach the callback unchanged.
const Compiled COMPILED[] = {
    compile<void>("v"),
    compile<void, Ref>("vp"),
    compile<void, Ref, Ref>("vpp"),
    compile<void, uint8_t>("vb"),
    compile<void, int32_t>("vi"),
    compile<void, float>("vf"),
    compile<void, int32_t, float>("vif"),
    compile<void, uint8_t, uint8_t, uint8_t>("vbbb"),
    compile<uint8_t>("b"),
    compile<uint8_t, Ref>("bp"),
    compile<Ref, Ref>("pp"),
    compile<int32_t, int32_t, int32_t>("iii"),
    compile<Vector3>("V"),
    compile<void, Vector3>("vV"),
    compile<void, Scene, int32_t>("vSi"),
    compile<Scene, Scene>("SS"),
};

} // namespace

extern "C" const void *il2cpp_host_compiled(const char *key) {
    for (const Compiled &compiled : COMPILED)
        if (std::strcmp(compiled.key, key) == 0)
            return &compiled;
    return nullptr;
}
