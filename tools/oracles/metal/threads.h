// Atomics and barriers (sections 6.9.1 and 6.15). The program that runs a kernel supplies `stand_in_meet`, which is
// `meet` of `scheduler.py`, and sets each thread's variables.

extern "C" ulong (*stand_in_meet)(uint thread, bool is_barrier, void** stack, int depth, void* value, void* all, int size);

namespace stand_in {

extern thread_local uint index, lane, width;
extern thread_local void* first_frame;

// Unoptimised code keeps its frame pointers, and its calls lie in the order of the source.
inline ulong meet(bool is_barrier, void* value = nullptr, void* values = nullptr, int size = 0) {
    void* stack[256];
    int depth = 0;
    for (auto frame = (void**)__builtin_frame_address(0); frame != first_frame; frame = (void**)frame[0])
        stack[depth++] = frame[1];
    return stand_in_meet(index, is_barrier, stack, depth, value, values, size);
}

}  // namespace stand_in

namespace metal {

enum memory_order { memory_order_relaxed };
enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture = 4 };
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }

inline void threadgroup_barrier(mem_flags) { stand_in::meet(true); }
inline void simdgroup_barrier(mem_flags) { stand_in::meet(false); }
#if __METAL_VERSION__ >= 230
bool simd_is_helper_thread();
#endif
#if __METAL_VERSION__ >= 320
enum memory_order_of_fences { memory_order_seq_cst };
enum thread_scope { thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };
inline void atomic_thread_fence(mem_flags, memory_order_of_fences, thread_scope) {}
#endif

#define ATOMIC_FETCH(T, op) \
    inline T atomic_fetch_##op##_explicit(volatile atomic_##T* at, T operand, memory_order) { \
        return __atomic_fetch_##op(&at->value, operand, __ATOMIC_SEQ_CST); \
    }
// The weak exchange fails every other time that it could succeed, as it is allowed to.
#define ATOMIC(T) \
    struct atomic_##T { T value; }; \
    inline T atomic_load_explicit(const volatile atomic_##T* at, memory_order) { return at->value; } \
    inline void atomic_store_explicit(volatile atomic_##T* at, T value, memory_order) { at->value = value; } \
    inline T atomic_exchange_explicit(volatile atomic_##T* at, T value, memory_order) { \
        __atomic_exchange(&at->value, &value, &value, __ATOMIC_SEQ_CST); \
        return value; \
    } \
    inline bool atomic_compare_exchange_weak_explicit(volatile atomic_##T* at, T* expected, T value, memory_order, \
                                                      memory_order) { \
        static thread_local bool fails; \
        if (at->value == *expected && (fails = !fails)) return false; \
        return __atomic_compare_exchange(&at->value, expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    } \
    ATOMIC_FETCH(T, add) ATOMIC_FETCH(T, sub)
#define INTEGER_ATOMIC(T) \
    ATOMIC(T) ATOMIC_FETCH(T, min) ATOMIC_FETCH(T, max) ATOMIC_FETCH(T, and) ATOMIC_FETCH(T, or) ATOMIC_FETCH(T, xor)
INTEGER_ATOMIC(int) INTEGER_ATOMIC(uint)
#if __METAL_VERSION__ >= 300
ATOMIC(float)
#endif

}  // namespace metal
