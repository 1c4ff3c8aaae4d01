// SIMD-group and quad-group functions (sections 6.9.2 and 6.9.3). `scheduler.py` says which threads are active.

namespace stand_in {

// `T`, unless it is made of bools or of 64-bit numbers, which these functions do not take.
template <class T> struct lane_data {
    typedef typename shape<T>::scalar S;
    static_assert(sizeof(S) < 8 && !__is_same(S, bool), "no SIMD-group function takes this type");
    typedef T type;
};

// The active threads, with the value of each.
template <class T> struct lanes {
    T values[64];
    ulong active;
    explicit lanes(T value) { active = meet(false, &value, values, sizeof value); }

    // An inactive thread gives a value that a test will notice.
    T at(uint lane) {
        T junk;
        __builtin_memset(&junk, 0x5A, sizeof junk);
        return lane < 64 && active >> lane & 1 ? values[lane] : junk;
    }
    template <class Combine> T combined(uint end, T result, Combine combine) {
        for (uint lane = 0, count = 0; lane < end; lane++)
            if (active >> lane & 1) result = count++ ? T(combine(result, values[lane])) : values[lane];
        return result;
    }
};

inline ulong ballot(bool vote) {
    lanes<bool> all(vote);
    ulong bits = 0;
    for (int lane = 0; lane < 64; lane++) bits |= ulong(all.active >> lane & 1 && all.values[lane]) << lane;
    return bits;
}

}  // namespace stand_in

namespace metal {

#define LANE stand_in::lane
#define OF_LANES template <class T> typename stand_in::lane_data<T>::type
#define SHUFFLE(name, from) OF_LANES name(T data, ushort operand) { return stand_in::lanes<T>(data).at(from); }
#define COMBINE(name, end, empty, formula) \
    OF_LANES name(T data) { return stand_in::lanes<T>(data).combined(end, T(empty), [](T a, T b) { return formula; }); }

SHUFFLE(simd_broadcast, operand)
SHUFFLE(simd_shuffle, operand)
SHUFFLE(simd_shuffle_xor, LANE ^ operand)
SHUFFLE(simd_shuffle_up, LANE - operand)
SHUFFLE(simd_shuffle_down, LANE + operand)
SHUFFLE(quad_broadcast, (LANE & ~3u) | operand)
SHUFFLE(quad_shuffle_xor, LANE ^ operand)

#if __METAL_VERSION__ >= 210
COMBINE(simd_broadcast_first, 64, 0, a)
COMBINE(simd_sum, 64, 0, a + b)
COMBINE(simd_prefix_inclusive_sum, LANE + 1, 0, a + b)
COMBINE(simd_prefix_exclusive_sum, LANE, 0, a + b)
COMBINE(simd_product, 64, 1, a * b)
COMBINE(simd_prefix_inclusive_product, LANE + 1, 1, a * b)
COMBINE(simd_prefix_exclusive_product, LANE, 1, a * b)
COMBINE(simd_min, 64, 0, min(a, b))
COMBINE(simd_max, 64, 0, max(a, b))
COMBINE(simd_and, 64, 0, a & b)
COMBINE(simd_or, 64, 0, a | b)
COMBINE(simd_xor, 64, 0, a ^ b)

struct simd_vote {
    typedef ulong vote_t;
    vote_t bits;
    explicit operator vote_t() const { return bits; }
};
// The bits beyond the SIMD-group are undefined, so here they are set.
inline simd_vote simd_ballot(bool vote) { return {stand_in::ballot(vote) | ~(~0ul >> (64 - stand_in::width))}; }
inline bool simd_is_first() { return __builtin_ctzl(stand_in::ballot(true)) == LANE; }
inline bool simd_any(bool vote) { return stand_in::ballot(vote) != 0; }
inline bool simd_all(bool vote) { return !simd_any(!vote); }
inline bool quad_any(bool vote) { return stand_in::ballot(vote) >> (LANE & ~3u) & 15; }
inline bool quad_all(bool vote) { return !quad_any(!vote); }
#endif

#undef LANE
#undef OF_LANES
#undef SHUFFLE
#undef COMBINE

}  // namespace metal
