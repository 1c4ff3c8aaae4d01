"""The built-in functions of textures and images. `functions` explains a row, and `signatures` the parameters' roles.

A gate does not repeat what a parameter's type already needs: without cube map arrays, none can be passed.
"""

from typing import Final

# Names for sets of shapes that many rows share.
SHAPE_SETS: Final = {
    "flat": "1D 2D 3D 1DArray 2DArray",
    "flatShadow": "1DShadow 2DShadow 1DArrayShadow 2DArrayShadow",
    "mipmapped": "1D 2D 3D 1DArray 2DArray Cube CubeArray",
    "mipmappedShadow": "1DShadow 2DShadow 1DArrayShadow 2DArrayShadow CubeShadow CubeArrayShadow",
    "projective": "1D 2D 3D 1DShadow 2DShadow",
    "gatheredShadow": "2DShadow 2DArrayShadow 2DRectShadow",
    "singleSampled": "1D 2D 3D 1DArray 2DArray Cube CubeArray 2DRect Buffer",
    "multisampled": "2DMS 2DMSArray",
    "gathered": "2D 2DArray 2DRect",
    "sparse": "2D 3D 2DArray Cube CubeArray",
    "sparseShadow": "2DShadow 2DArrayShadow",
}

TEXTURE_FUNCTIONS: Final = """
# Queries.

[130 300es]
textureSize         size (gsampler{mipmapped mipmappedShadow}, level) = query_size highp
textureSize         size (gsampler{2DRect 2DRectShadow Buffer multisampled}) = query_size highp
[400 ARB_texture_query_lod@130 EXT_texture_query_lod@300 frag]
textureQueryLod     vec2 (gsampler{mipmapped mipmappedShadow}, direction) = query_lod
[ARB_texture_query_lod@130 EXT_texture_query_lod@300 frag]
textureQueryLOD     vec2 (gsampler{mipmapped mipmappedShadow}, direction) = query_lod
[430 ARB_texture_query_levels@130]
textureQueryLevels  int (gsampler{mipmapped mipmappedShadow}) = query_levels highp
[450 ARB_shader_texture_image_samples]
textureSamples      int (gsampler{multisampled}) = query_samples highp

# Lookups.

[130 300es]
texture                texel (gsampler{mipmapped 1DShadow 2DShadow CubeShadow 1DArrayShadow}, P, bias?) = sample
texture                texel (gsampler{2DRect 2DRectShadow 2DArrayShadow}, P) = sample
texture                texel (sampler{CubeArrayShadow}, P, reference) = sample
textureOffset          texel (gsampler{flat 1DShadow 2DShadow 1DArrayShadow}, P, offset, bias?) = sample
textureOffset          texel (gsampler{2DRect 2DRectShadow}, P, offset) = sample
textureLod             texel (gsampler{mipmapped 1DShadow 2DShadow 1DArrayShadow}, P, lod) = sample
textureLodOffset       texel (gsampler{flat 1DShadow 2DShadow 1DArrayShadow}, P, lod, offset) = sample
textureGrad            texel (gsampler{mipmapped 2DRect flatShadow 2DRectShadow CubeShadow}, P, dPdx, dPdy) = sample
textureGradOffset      texel (gsampler{flat 2DRect flatShadow 2DRectShadow}, P, dPdx, dPdy, offset) = sample
textureProj            texel (gsampler{projective}, Pq, bias?) = sample
textureProj            texel (gsampler{1D 2D}, Pq4, bias?) = sample
textureProj            texel (gsampler{2DRect 2DRectShadow}, Pq) = sample
textureProj            texel (gsampler{2DRect}, Pq4) = sample
textureProjOffset      texel (gsampler{projective}, Pq, offset, bias?) = sample
textureProjOffset      texel (gsampler{1D 2D}, Pq4, offset, bias?) = sample
textureProjOffset      texel (gsampler{2DRect 2DRectShadow}, Pq, offset) = sample
textureProjOffset      texel (gsampler{2DRect}, Pq4, offset) = sample
textureProjLod         texel (gsampler{projective}, Pq, lod) = sample
textureProjLod         texel (gsampler{1D 2D}, Pq4, lod) = sample
textureProjLodOffset   texel (gsampler{projective}, Pq, lod, offset) = sample
textureProjLodOffset   texel (gsampler{1D 2D}, Pq4, lod, offset) = sample
textureProjGrad        texel (gsampler{projective 2DRect 2DRectShadow}, Pq, dPdx, dPdy) = sample
textureProjGrad        texel (gsampler{1D 2D 2DRect}, Pq4, dPdx, dPdy) = sample
textureProjGradOffset  texel (gsampler{projective 2DRect 2DRectShadow}, Pq, dPdx, dPdy, offset) = sample
textureProjGradOffset  texel (gsampler{1D 2D 2DRect}, Pq4, dPdx, dPdy, offset) = sample
texelFetch             gvec4 (gsampler{flat}, I, level) = fetch
texelFetch             gvec4 (gsampler{2DRect Buffer}, I) = fetch
texelFetch             gvec4 (gsampler{multisampled}, I, sample) = fetch
texelFetchOffset       gvec4 (gsampler{flat}, I, level, offset) = fetch
texelFetchOffset       gvec4 (gsampler{2DRect}, I, offset) = fetch
[430]
textureOffset          texel (sampler{2DArrayShadow}, P, offset) = sample

# Gathering.

[400 310es ARB_texture_gather@130 ARB_gpu_shader5@150]
textureGather         gvec4 (gsampler{2D 2DArray Cube CubeArray}, P) = gather
textureGatherOffset   gvec4 (gsampler{2D 2DArray}, P, offset) = gather
[400 310es ARB_gpu_shader5@150]
textureGather         gvec4 (gsampler{2DRect}, P) = gather
textureGather         gvec4 (gsampler{2D 2DArray 2DRect Cube CubeArray}, P, component) = gather
textureGather         vec4 (sampler{gatheredShadow CubeShadow CubeArrayShadow}, P, reference) = gather
textureGatherOffset   gvec4 (gsampler{2DRect}, P, offset) = gather
textureGatherOffset   gvec4 (gsampler{2D 2DArray 2DRect}, P, offset, component) = gather
textureGatherOffset   vec4 (sampler{gatheredShadow}, P, reference, offset) = gather
[400 320es ARB_gpu_shader5@150 EXT_gpu_shader5@310 OES_gpu_shader5@310]
textureGatherOffsets  gvec4 (gsampler{2D 2DArray 2DRect}, P, offsets) = gather
textureGatherOffsets  gvec4 (gsampler{2D 2DArray 2DRect}, P, offsets, component) = gather
textureGatherOffsets  vec4 (sampler{gatheredShadow}, P, reference, offsets) = gather

# Vulkan's textures without samplers, and its subpass inputs.

[vulkan]
texelFetch          gvec4 (gtexture{Buffer}, I) = fetch
[EXT_samplerless_texture_functions vulkan]
texelFetch          gvec4 (gtexture{flat}, I, level) = fetch
texelFetch          gvec4 (gtexture{2DRect}, I) = fetch
texelFetch          gvec4 (gtexture{multisampled}, I, sample) = fetch
texelFetchOffset    gvec4 (gtexture{flat}, I, level, offset) = fetch
texelFetchOffset    gvec4 (gtexture{2DRect}, I, offset) = fetch
textureSize         size (gtexture{mipmapped}, level) = query_size highp
textureSize         size (gtexture{2DRect Buffer multisampled}) = query_size highp
[EXT_samplerless_texture_functions@430 vulkan]
textureQueryLevels  int (gtexture{mipmapped}) = query_levels highp
[EXT_samplerless_texture_functions@450 vulkan]
textureSamples      int (gtexture{multisampled}) = query_samples highp
[vulkan frag]
subpassLoad         gvec4 (gsubpass{Input}) = image_load
subpassLoad         gvec4 (gsubpass{InputMS}, sample) = image_load

# Images.

[420 310es ARB_shader_image_load_store@130]
imageLoad     gvec4 (gimage{singleSampled}, I) = image_load
imageLoad     gvec4 (gimage{multisampled}, I, sample) = image_load
imageStore    void (gimage{singleSampled}, I, gvec4) = image_store
imageStore    void (gimage{multisampled}, I, sample, gvec4) = image_store
[430 310es ARB_shader_image_size]
imageSize     size (gimage{singleSampled multisampled}) = query_size highp
[450 ARB_shader_texture_image_samples]
imageSamples  int (gimage{multisampled}) = query_samples highp
[420 320es ARB_shader_image_load_store@130 OES_shader_image_atomic]
imageAtomicAdd       gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_add highp
imageAtomicAdd       gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_add
imageAtomicMin       gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_min highp
imageAtomicMin       gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_min
imageAtomicMax       gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_max highp
imageAtomicMax       gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_max
imageAtomicAnd       gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_and highp
imageAtomicAnd       gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_and
imageAtomicOr        gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_or highp
imageAtomicOr        gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_or
imageAtomicXor       gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_xor highp
imageAtomicXor       gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_xor
imageAtomicExchange  gscalar (ref nimage{singleSampled}, I, gscalar) = atomic_exchange highp
imageAtomicExchange  gscalar (ref nimage{multisampled}, I, sample, gscalar) = atomic_exchange
imageAtomicCompSwap  gscalar (ref nimage{singleSampled}, I, gscalar, gscalar) = atomic_compare_exchange highp
imageAtomicCompSwap  gscalar (ref nimage{multisampled}, I, sample, gscalar, gscalar) = atomic_compare_exchange
[450 320es ARB_ES3_1_compatibility@440 OES_shader_image_atomic]
imageAtomicExchange  float (ref image{singleSampled}, I, float) = atomic_exchange highp
imageAtomicExchange  float (ref image{multisampled}, I, sample, float) = atomic_exchange

# External images.

[OES_EGL_image_external opengl]
texture2D      vec4 (sampler{ExternalOES}, P) = sample
texture2DProj  vec4 (sampler{ExternalOES}, Pq) = sample
texture2DProj  vec4 (sampler{ExternalOES}, Pq4) = sample
[OES_EGL_image_external_essl3@300]
texture        vec4 (sampler{ExternalOES}, P, bias?) = sample
textureProj    vec4 (sampler{ExternalOES}, Pq, bias?) = sample
textureProj    vec4 (sampler{ExternalOES}, Pq4, bias?) = sample
texelFetch     vec4 (sampler{ExternalOES}, I, level) = fetch
textureSize    size (sampler{ExternalOES}, level) = query_size highp

# Lookups that are named for their texture's shape. The core profile has dropped them, but compilers take them until
# 4.20. At first only vertex shaders could give a level.

[110-410 compat 100es-100es opengl]
texture2D      vec4 (sampler{2D}, P, bias?) = sample
texture2DProj  vec4 (sampler{2D}, Pq, bias?) = sample
texture2DProj  vec4 (sampler{2D}, Pq4, bias?) = sample
textureCube    vec4 (sampler{Cube}, P, bias?) = sample
[110-410 compat OES_texture_3D opengl]
texture3D      vec4 (sampler{3D}, P, bias?) = sample
texture3DProj  vec4 (sampler{3D}, Pq, bias?) = sample
[110-410 compat opengl]
texture1D      vec4 (sampler{1D}, P, bias?) = sample
texture1DProj  vec4 (sampler{1D}, Pq, bias?) = sample
texture1DProj  vec4 (sampler{1D}, Pq4, bias?) = sample
shadow1D       vec4 (sampler{1DShadow}, P, bias?) = sample
shadow1DProj   vec4 (sampler{1DShadow}, Pq, bias?) = sample
shadow2D       vec4 (sampler{2DShadow}, P, bias?) = sample
shadow2DProj   vec4 (sampler{2DShadow}, Pq, bias?) = sample
texture2DRect      vec4 (sampler{2DRect}, P) = sample
texture2DRectProj  vec4 (sampler{2DRect}, Pq) = sample
texture2DRectProj  vec4 (sampler{2DRect}, Pq4) = sample
shadow2DRect       vec4 (sampler{2DRectShadow}, P) = sample
shadow2DRectProj   vec4 (sampler{2DRectShadow}, Pq) = sample
[110-410 compat 100es-100es opengl vert]
texture2DLod      vec4 (sampler{2D}, P, lod) = sample
texture2DProjLod  vec4 (sampler{2D}, Pq, lod) = sample
texture2DProjLod  vec4 (sampler{2D}, Pq4, lod) = sample
textureCubeLod    vec4 (sampler{Cube}, P, lod) = sample
[110-410 compat OES_texture_3D opengl vert]
texture3DLod      vec4 (sampler{3D}, P, lod) = sample
texture3DProjLod  vec4 (sampler{3D}, Pq, lod) = sample
[110-410 compat opengl vert]
texture1DLod      vec4 (sampler{1D}, P, lod) = sample
texture1DProjLod  vec4 (sampler{1D}, Pq, lod) = sample
texture1DProjLod  vec4 (sampler{1D}, Pq4, lod) = sample
shadow1DLod       vec4 (sampler{1DShadow}, P, lod) = sample
shadow1DProjLod   vec4 (sampler{1DShadow}, Pq, lod) = sample
shadow2DLod       vec4 (sampler{2DShadow}, P, lod) = sample
shadow2DProjLod   vec4 (sampler{2DShadow}, Pq, lod) = sample
[130-410 compat ARB_shader_texture_lod opengl tesc tese geom frag comp]
texture1DLod      vec4 (sampler{1D}, P, lod) = sample
texture1DProjLod  vec4 (sampler{1D}, Pq, lod) = sample
texture1DProjLod  vec4 (sampler{1D}, Pq4, lod) = sample
texture2DLod      vec4 (sampler{2D}, P, lod) = sample
texture2DProjLod  vec4 (sampler{2D}, Pq, lod) = sample
texture2DProjLod  vec4 (sampler{2D}, Pq4, lod) = sample
texture3DLod      vec4 (sampler{3D}, P, lod) = sample
texture3DProjLod  vec4 (sampler{3D}, Pq, lod) = sample
textureCubeLod    vec4 (sampler{Cube}, P, lod) = sample
shadow1DLod       vec4 (sampler{1DShadow}, P, lod) = sample
shadow1DProjLod   vec4 (sampler{1DShadow}, Pq, lod) = sample
shadow2DLod       vec4 (sampler{2DShadow}, P, lod) = sample
shadow2DProjLod   vec4 (sampler{2DShadow}, Pq, lod) = sample
[ARB_shader_texture_lod opengl]
texture1DGradARB          vec4 (sampler{1D}, P, dPdx, dPdy) = sample
texture1DProjGradARB      vec4 (sampler{1D}, Pq, dPdx, dPdy) = sample
texture1DProjGradARB      vec4 (sampler{1D}, Pq4, dPdx, dPdy) = sample
texture2DGradARB          vec4 (sampler{2D}, P, dPdx, dPdy) = sample
texture2DProjGradARB      vec4 (sampler{2D}, Pq, dPdx, dPdy) = sample
texture2DProjGradARB      vec4 (sampler{2D}, Pq4, dPdx, dPdy) = sample
texture3DGradARB          vec4 (sampler{3D}, P, dPdx, dPdy) = sample
texture3DProjGradARB      vec4 (sampler{3D}, Pq, dPdx, dPdy) = sample
textureCubeGradARB        vec4 (sampler{Cube}, P, dPdx, dPdy) = sample
texture2DRectGradARB      vec4 (sampler{2DRect}, P, dPdx, dPdy) = sample
texture2DRectProjGradARB  vec4 (sampler{2DRect}, Pq, dPdx, dPdy) = sample
texture2DRectProjGradARB  vec4 (sampler{2DRect}, Pq4, dPdx, dPdy) = sample
shadow1DGradARB           vec4 (sampler{1DShadow}, P, dPdx, dPdy) = sample
shadow1DProjGradARB       vec4 (sampler{1DShadow}, Pq, dPdx, dPdy) = sample
shadow2DGradARB           vec4 (sampler{2DShadow}, P, dPdx, dPdy) = sample
shadow2DProjGradARB       vec4 (sampler{2DShadow}, Pq, dPdx, dPdy) = sample
shadow2DRectGradARB       vec4 (sampler{2DRectShadow}, P, dPdx, dPdy) = sample
shadow2DRectProjGradARB   vec4 (sampler{2DRectShadow}, Pq, dPdx, dPdy) = sample
[EXT_shader_texture_lod opengl frag]
texture2DLodEXT      vec4 (sampler{2D}, P, lod) = sample
texture2DProjLodEXT  vec4 (sampler{2D}, Pq, lod) = sample
texture2DProjLodEXT  vec4 (sampler{2D}, Pq4, lod) = sample
textureCubeLodEXT    vec4 (sampler{Cube}, P, lod) = sample
[EXT_shader_texture_lod opengl]
texture2DGradEXT      vec4 (sampler{2D}, P, dPdx, dPdy) = sample
texture2DProjGradEXT  vec4 (sampler{2D}, Pq, dPdx, dPdy) = sample
texture2DProjGradEXT  vec4 (sampler{2D}, Pq4, dPdx, dPdy) = sample
textureCubeGradEXT    vec4 (sampler{Cube}, P, dPdx, dPdy) = sample
[EXT_shadow_samplers opengl]
shadow2DEXT      float (sampler{2DShadow}, P) = sample
shadow2DProjEXT  float (sampler{2DShadow}, Pq) = sample
[EXT_texture_array opengl]
texture1DArray     vec4 (sampler{1DArray}, P, bias?) = sample
texture2DArray     vec4 (sampler{2DArray}, P, bias?) = sample
shadow1DArray      vec4 (sampler{1DArrayShadow}, P, bias?) = sample
shadow2DArray      vec4 (sampler{2DArrayShadow}, P) = sample
texture1DArrayLod  vec4 (sampler{1DArray}, P, lod) = sample
texture2DArrayLod  vec4 (sampler{2DArray}, P, lod) = sample
shadow1DArrayLod   vec4 (sampler{1DArrayShadow}, P, lod) = sample
"""
