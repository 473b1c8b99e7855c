/* Written by scripts/math_constants.py. A HEAD and its TAIL add up to the value. A short head has at most 26 bits, and
 * a coarse one is a multiple of 2^-40, so that sums of such heads and of their small multiples are exact. A series is
 * a polynomial fitted at Chebyshev's nodes, with its lowest term first. */
#pragma once

#include <stdint.h>

// clang-format off

/* log(2) / 16, with a coarse head */
static const double EXP_STEP_HEAD = 0x1.62e42fefa0000p-5;
static const double EXP_STEP_TAIL = 0x1.cf79abc9e3b3ap-44;
/* 2^(j/16), whole and with short heads */
static const double POWERS[] = {
    0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
    0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0,
    0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f090p+0,
    0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0,
};
static const double POWER_HEADS[] = {
    0x1.0000000000000p+0, 0x1.0b55870000000p+0, 0x1.172b840000000p+0, 0x1.2387a70000000p+0,
    0x1.306fe08000000p+0, 0x1.3dea650000000p+0, 0x1.4bfdad8000000p+0, 0x1.5ab07e0000000p+0,
    0x1.6a09e68000000p+0, 0x1.7a11470000000p+0, 0x1.8ace540000000p+0, 0x1.9c49180000000p+0,
    0x1.ae89f98000000p+0, 0x1.c199be0000000p+0, 0x1.d5818e0000000p+0, 0x1.ea4afa0000000p+0,
};
static const double POWER_TAILS[] = {
    0x0.0p+0, -0x1.833b784eb3a37p-27, -0x1.c15742919041cp-27, -0x1.8a9dc7993e052p-28,
    0x1.18db8a96f46adp-27, -0x1.f6e5eee525f6fp-27, -0x1.64eaec715e343p-27, -0x1.5bd5eb539b67fp-27,
    -0x1.80c4336f74d05p-28, 0x1.f580c36bea881p-27, 0x1.15506dadd3e2bp-27, 0x1.51f8480e3e236p-27,
    0x1.5ad3ad5e8734dp-28, -0x1.3d56b1eeef9a7p-27, -0x1.822dbc6d12fd3p-27, 0x1.52486cc2c7b9dp-27,
};
/* (exp r - 1 - r) / r^2 */
static const double EXP_SERIES[] = {
    0x1.0000000000000p-1, 0x1.5555555555556p-3, 0x1.5555555555556p-5, 0x1.11111110c65c2p-7,
    0x1.6c16c16bdafd8p-10, 0x1.a01b389c05b3fp-13, 0x1.a01afa6994e00p-16,
};
static const double NARROW_EXP_SERIES[] = {
    0x1.ffffffff57e8ep-2, 0x1.55555555254ecp-3, 0x1.5556b330ec55bp-5, 0x1.1111d8fc2d6fep-7,
};

/* log 2, with a coarse head; 1 / log 2, 1 / log 10 and 1 / 3, with short ones */
static const double LN2_HEAD = 0x1.62e42fefa4000p-1;
static const double LN2_TAIL = -0x1.8432a1b0e2634p-43;
static const double LOG2_E_HEAD = 0x1.7154768000000p+0;
static const double LOG2_E_TAIL = -0x1.6a3e80f444178p-27;
static const double LOG10_E_HEAD = 0x1.bcb7b18000000p-2;
static const double LOG10_E_TAIL = -0x1.6c8d78e6acaa4p-29;
static const double THIRD_HEAD = 0x1.5555558000000p-2;
static const double THIRD_TAIL = -0x1.5555555555555p-29;
/* Short inverses of the 16 numbers from 3/4 up that have five bits */
static const double INVERSES[] = {
    0x1.5555558000000p+0, 0x1.47ae148000000p+0, 0x1.3b13b10000000p+0, 0x1.2f684c0000000p+0,
    0x1.2492490000000p+0, 0x1.1a7b960000000p+0, 0x1.1111110000000p+0, 0x1.0842108000000p+0,
    0x1.0000000000000p+0, 0x1.e1e1e20000000p-1, 0x1.c71c720000000p-1, 0x1.af286c0000000p-1,
    0x1.9999998000000p-1, 0x1.8618618000000p-1, 0x1.745d178000000p-1, 0x1.642c858000000p-1,
};
/* -log of those inverses, whole and with coarse heads */
static const double LOGS[] = {
    -0x1.269621934db92p-2, -0x1.f991c6eb3b379p-3, -0x1.a93ed248ad9e1p-3, -0x1.5bf407b543db1p-3,
    -0x1.1178e7227e47bp-3, -0x1.9335e4d594988p-4, -0x1.08598a59e3a06p-4, -0x1.0415d81e74444p-5,
    0x0.0p+0, 0x1.f0a30a01162a7p-5, 0x1.e27074e2af2e8p-4, 0x1.5ff3060a793d5p-3,
    0x1.c8ff7cf9a9a22p-3, 0x1.1675cacaba60ep-2, 0x1.4618bb81c5ec3p-2, 0x1.739d7f9bbd007p-2,
};
static const double LOG_HEADS[] = {
    -0x1.269621934c000p-2, -0x1.f991c6eb38000p-3, -0x1.a93ed248b0000p-3, -0x1.5bf407b540000p-3,
    -0x1.1178e72280000p-3, -0x1.9335e4d590000p-4, -0x1.08598a59e0000p-4, -0x1.0415d81e80000p-5,
    0x0.0p+0, 0x1.f0a30a0120000p-5, 0x1.e27074e2b0000p-4, 0x1.5ff3060a78000p-3,
    0x1.c8ff7cf9a8000p-3, 0x1.1675cacabc000p-2, 0x1.4618bb81c4000p-2, 0x1.739d7f9bbc000p-2,
};
static const double LOG_TAILS[] = {
    -0x1.b91f83beb8121p-42, -0x1.9bcbccca0cdf8p-42, 0x1.30f686a0ae82dp-42, -0x1.ed87dc1498129p-42,
    0x1.b8521cc74d359p-43, -0x1.2620b8757a7a6p-42, -0x1.d030451fecb50p-43, 0x1.77773fd18714bp-42,
    0x0.0p+0, -0x1.3ab13d066d327p-42, -0x1.a302c2af05591p-45, 0x1.3d4c873e1f4b2p-43,
    0x1.a21ec25d8219ep-43, -0x1.9f1fa63382a8ap-42, 0x1.ec3450b7b22dep-42, 0x1.006aee24c548bp-42,
};
/* (log(1 + r) - r) / r^2 */
static const double NARROW_LOG_SERIES[] = {
    -0x1.0000000008026p-1, 0x1.5555555563929p-2, -0x1.fffff6fd65cc4p-3, 0x1.999991973bf41p-3,
    -0x1.55b56af38539ap-3, 0x1.24e7b2210c515p-3,
};
/* (log(1 + r) - r + r^2/2) / r^3 */
static const double LOG_SERIES[] = {
    0x1.555555555554ap-2, -0x1.fffffffffffebp-3, 0x1.9999999a5415cp-3, -0x1.5555555600481p-3,
    0x1.24923a9363f54p-3, -0x1.ffffe54b093e0p-4, 0x1.c7d6d6880307cp-4, -0x1.9a44769a6c003p-4,
};
/* (log(1 + r) - r + r^2/2 - r^3/3) / r^4 */
static const double POW_LOG_SERIES[] = {
    -0x1.0000000000000p-2, 0x1.9999999999941p-3, -0x1.5555555555503p-3, 0x1.24924925ba370p-3,
    -0x1.0000000112cbdp-3, 0x1.c71c507dd1259p-4, -0x1.99997ab0d7b9ap-4, 0x1.750e8c032f7e3p-4,
    -0x1.55fa1dada8834p-4,
};

/* pi / 16, as three pieces of 30 bits and the rest; pi, with a head of 30 bits */
static const double ANGLE_STEP_PIECES[] = {
    0x1.921fb54800000p-3, -0x1.de973dc800000p-34, -0x1.9d9cceb800000p-65, -0x1.1fc8f8cbb5bf7p-96,
};
static const double PI_HEAD = 0x1.921fb54800000p+1;
static const double PI_TAIL = -0x1.de973dcb3b39ap-30;
/* 1 / (2 pi) in binary, with the point after the first word */
static const uint64_t TURNS_PER_RADIAN[] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
    0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
};
/* sin and cos of j pi / 16, with short heads */
static const double SINE_HEADS[] = {
    0x0.0p+0, 0x1.8f8b840000000p-3, 0x1.87de2a8000000p-2, 0x1.1c73b38000000p-1,
    0x1.6a09e68000000p-1, 0x1.a9b6628000000p-1, 0x1.d906bd0000000p-1, 0x1.f6297d0000000p-1,
    0x1.0000000000000p+0, 0x1.f6297d0000000p-1, 0x1.d906bd0000000p-1, 0x1.a9b6628000000p-1,
    0x1.6a09e68000000p-1, 0x1.1c73b38000000p-1, 0x1.87de2a8000000p-2, 0x1.8f8b840000000p-3,
};
static const double SINE_TAILS[] = {
    0x0.0p+0, -0x1.cb2cfaa4da337p-30, -0x1.51569d2e59dbap-30, 0x1.ae68c86c9774ap-29,
    -0x1.80c4336f74d05p-29, 0x1.0ea1a3033ec62p-29, -0x1.9ae573aea067cp-30, -0x1.1469faa77a357p-34,
    0x0.0p+0, -0x1.1469faa77a357p-34, -0x1.9ae573aea067cp-30, 0x1.0ea1a3033ec62p-29,
    -0x1.80c4336f74d05p-29, 0x1.ae68c86c9774ap-29, -0x1.51569d2e59dbap-30, -0x1.cb2cfaa4da337p-30,
};
static const double COSINE_HEADS[] = {
    0x1.0000000000000p+0, 0x1.f6297d0000000p-1, 0x1.d906bd0000000p-1, 0x1.a9b6628000000p-1,
    0x1.6a09e68000000p-1, 0x1.1c73b38000000p-1, 0x1.87de2a8000000p-2, 0x1.8f8b840000000p-3,
    0x0.0p+0, -0x1.8f8b840000000p-3, -0x1.87de2a8000000p-2, -0x1.1c73b38000000p-1,
    -0x1.6a09e68000000p-1, -0x1.a9b6628000000p-1, -0x1.d906bd0000000p-1, -0x1.f6297d0000000p-1,
};
static const double COSINE_TAILS[] = {
    0x0.0p+0, -0x1.1469faa77a357p-34, -0x1.9ae573aea067cp-30, 0x1.0ea1a3033ec62p-29,
    -0x1.80c4336f74d05p-29, 0x1.ae68c86c9774ap-29, -0x1.51569d2e59dbap-30, -0x1.cb2cfaa4da337p-30,
    0x0.0p+0, 0x1.cb2cfaa4da337p-30, 0x1.51569d2e59dbap-30, -0x1.ae68c86c9774ap-29,
    0x1.80c4336f74d05p-29, -0x1.0ea1a3033ec62p-29, 0x1.9ae573aea067cp-30, 0x1.1469faa77a357p-34,
};
/* (sin r - r) / r^3, in r^2 */
static const double SIN_SERIES[] = {
    -0x1.5555555555555p-3, 0x1.1111111110471p-7, -0x1.a01a0139c25d7p-13, 0x1.71cda2e573a71p-19,
};
static const double NARROW_SIN_SERIES[] = {
    -0x1.55555555549cbp-3, 0x1.1111110fc0495p-7, -0x1.a01a0011bd436p-13, 0x1.71dd8de2f9bb7p-19,
    -0x1.ae20c4df64cebp-26, 0x1.54e75e0ac660ep-33,
};
/* (cos r - 1) / r^2, in r^2 */
static const double COS_SERIES[] = {
    -0x1.0000000000000p-1, 0x1.5555555555555p-5, -0x1.6c16c16c151c9p-10, 0x1.a01a0128b3d3ep-16,
    -0x1.27d727f08fe61p-22,
};

/* pi / 2 and atan(j / 16), with coarse heads */
static const double RIGHT_ANGLE_HEAD = 0x1.921fb54443000p+0;
static const double RIGHT_ANGLE_TAIL = -0x1.73dcb3b399d74p-43;
static const double ARCTANGENT_HEADS[] = {
    0x0.0p+0, 0x1.ff55bb72c0000p-5, 0x1.fd5ba9aac0000p-4, 0x1.7b97b4bce8000p-3,
    0x1.f5b75f92c8000p-3, 0x1.3627737080000p-2, 0x1.6f61941e4c000p-2, 0x1.a64eec3cc4000p-2,
    0x1.dac670561c000p-2, 0x1.0657e94db4000p-1, 0x1.1e00babdf0000p-1, 0x1.345f01cce4000p-1,
    0x1.4978fa326a000p-1, 0x1.5d5898716a000p-1, 0x1.700a7c5784000p-1, 0x1.819d0b7158000p-1,
};
static const double ARCTANGENT_TAILS[] = {
    0x0.0p+0, 0x1.fbd38db2c9e4bp-42, 0x1.7b6e32c89798ap-43, -0x1.27eecb84f4b07p-42,
    0x1.bac55b71e7bd8p-48, -0x1.43432c74a896dp-42, 0x1.ef08e71546424p-42, -0x1.c034937b06d43p-42,
    -0x1.2c25d480ddd0ap-44, -0x1.e60756d257d8dp-42, -0x1.4c0c946f943d3p-45, -0x1.08977ef7641c7p-42,
    -0x1.1edb7ccaf01abp-45, -0x1.39fbff5c6d0e8p-43, 0x1.8cf39e596d2a9p-43, 0x1.49990227758b1p-42,
};
/* (atan u - u) / u^3, in u^2 */
static const double ATAN_SERIES[] = {
    -0x1.5555555555555p-2, 0x1.999999999985dp-3, -0x1.249249223ff19p-3, 0x1.c71c40f64f76bp-4,
    -0x1.738b90b97ca14p-4,
};
static const double NARROW_ATAN_SERIES[] = {
    -0x1.5555555502188p-2, 0x1.99999825954bep-3, -0x1.2491c08b2dc95p-3, 0x1.c6f68737bd590p-4,
    -0x1.71d3c10805470p-4, 0x1.24434e877a5ddp-4, -0x1.4b3891ff382b2p-5,
};

/* erf(x) / x - 1, in x^2 */
static const double ERF_SERIES[] = {
    0x1.06eba8214db69p-3, -0x1.812746b0379e6p-2, 0x1.ce2f21a042b30p-4, -0x1.b82ce31284e00p-6,
    0x1.565bcd0dbaa38p-8, -0x1.c02db3dac435fp-11, 0x1.f9a321d5b8e1ep-14, -0x1.f4d1e3183f7aep-17,
    0x1.b9df224ca4b97p-20, -0x1.5f1ecb6f0764cp-23, 0x1.f7b4bf3b13964p-27, -0x1.389d4f2641625p-30,
    0x1.05ffd737fb32ep-34,
};
/* erfc(x) exp(x^2), in x - 1; it counts for as much as erfc does */
static const double ERFC_NUMERATOR[] = {
    0x1.b5d8780f956b2p-2, 0x1.0af7c5761ddf4p-1, 0x1.20b4e1c4751aep-2, 0x1.509af54b86550p-4,
    0x1.a4a012d82b8eep-7, 0x1.c1e91aec9c981p-11, 0x1.a89b36c3623a2p-30,
};
static const double ERFC_DENOMINATOR[] = {
    0x1.0000000000000p+0, 0x1.dbc1fc860280bp+0, 0x1.7c5ee55e88a2dp+0, 0x1.4fd536d63d60ap-1,
    0x1.5a7bd4325170ep-3, 0x1.8dac02527c635p-6, 0x1.8ebe5c3b11a5fp-10,
};
/* ndtri(1/2 + q) / q, in REACH^2 - q^2 */
static const double NDTRI_REACH = 0x1.c000000000000p-2;
static const double NDTRI_CENTRE_NUMERATOR[] = {
    0x1.c0d6ffb4b4322p+1, 0x1.6e974cb7b024ep+7, 0x1.d34fc73f0d113p+11, 0x1.2733ebf996f13p+15,
    0x1.84cde7799aa1cp+17, 0x1.0214d27ba7e38p+19, 0x1.338946182dcbep+19, 0x1.f79586c790253p+17,
    0x1.f5525fbb65d51p+13,
};
static const double NDTRI_CENTRE_DENOMINATOR[] = {
    0x1.0000000000000p+0, 0x1.bdbcfc091eec6p+5, 0x1.331aaffe80f82p+10, 0x1.aba7e1f375918p+13,
    0x1.3f497c200a07bp+16, 0x1.f5def0bf89795p+17, 0x1.7d2891f71c3a1p+18, 0x1.cec14aa44d50ep+17,
    0x1.19c8ec5d7706ap+15,
};
/* -ndtri(p), in sqrt(-log p) - START; FAR_SHARE is the p at FAR_START */
static const double NDTRI_TAIL_START = 0x1.a000000000000p+0;
static const double NDTRI_TAIL_NUMERATOR[] = {
    0x1.774f5d9b312bep+0, 0x1.2cfdef94d450cp+2, 0x1.76985dd17e064p+2, 0x1.e3fc163a9f93fp+1,
    0x1.68288b71abc40p+0, 0x1.3eb1fc1a606d1p-2, 0x1.45ff658dc238dp-5, 0x1.563e3fc26e602p-9,
    0x1.08f670c543813p-14,
};
static const double NDTRI_TAIL_DENOMINATOR[] = {
    0x1.0000000000000p+0, 0x1.060a7faf192f2p+1, 0x1.b28171f561223p+0, 0x1.7a4836c8ed496p-1,
    0x1.75c8ade9b2cf9p-3, 0x1.9fe052bd6c034p-6, 0x1.d113c6c66e1e8p-10, 0x1.76aece8177e1bp-15,
    0x1.062e96507382cp-35,
};
static const double NDTRI_FAR_START = 0x1.8800000000000p+2;
static const double NDTRI_FAR_SHARE = 0x1.d5f5bc1c24081p-55;
static const double NDTRI_FAR_NUMERATOR[] = {
    0x1.09ae6e82c5818p+3, 0x1.7ceee0be74adcp+2, 0x1.bd1d0caa02565p+0, 0x1.111474f5d6717p-2,
    0x1.79eb0f37d9d29p-6, 0x1.26ae9cb87e83bp-10, 0x1.e8fb4825d0819p-16, 0x1.7899101bbd9bap-22,
    0x1.814fc99ee3213p-30,
};
static const double NDTRI_FAR_DENOMINATOR[] = {
    0x1.0000000000000p+0, 0x1.1554932590e33p-1, 0x1.d796eb361541cp-4, 0x1.8fce9278ace42p-7,
    0x1.63afb0165f6a7p-11, 0x1.40f6abdf0c3fdp-16, 0x1.03c70b4ebe3a0p-22, 0x1.1074c1ee086b8p-30,
    0x1.40e0871b790e0p-60,
};

/* (2^t - 1) / t, for floats */
static const double SINGLE_EXP2_SERIES[] = {
    0x1.62e4250b3087dp-1, 0x1.ebf9b60fe14fcp-3, 0x1.c6baa99e3330ap-5, 0x1.3cec152bcd9dap-7,
    0x1.5a850266eacfap-10,
};
// clang-format on
