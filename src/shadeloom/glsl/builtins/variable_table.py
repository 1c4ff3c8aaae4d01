"""The built-in variables and constants, and the structs of built-in uniforms. `variables` explains a row.

A gate does not repeat what its stage already needs. The constants have the values that Khronos's reference compiler
gives them by default.
"""

from typing import Final

# The members of the built-in blocks, in order.
PER_VERTEX: Final = """
gl_Position gl_PointSize gl_ClipDistance gl_CullDistance gl_ClipVertex
gl_FrontColor gl_BackColor gl_FrontSecondaryColor gl_BackSecondaryColor gl_TexCoord gl_FogFragCoord
"""
PER_FRAGMENT: Final = "gl_FogFragCoord gl_TexCoord gl_Color gl_SecondaryColor"

# A row lists members of one type, and a struct has the members of all its rows.
STRUCTS: Final = """
[opengl]
gl_DepthRangeParameters   float near far diff
[110-140 compat opengl]
gl_PointParameters        float size sizeMin sizeMax fadeThresholdSize
gl_PointParameters        float distanceConstantAttenuation distanceLinearAttenuation distanceQuadraticAttenuation
gl_MaterialParameters     vec4 emission ambient diffuse specular
gl_MaterialParameters     float shininess
gl_LightSourceParameters  vec4 ambient diffuse specular position halfVector
gl_LightSourceParameters  vec3 spotDirection
gl_LightSourceParameters  float spotExponent spotCutoff spotCosCutoff
gl_LightSourceParameters  float constantAttenuation linearAttenuation quadraticAttenuation
gl_LightModelParameters   vec4 ambient
gl_LightModelProducts     vec4 sceneColor
gl_LightProducts          vec4 ambient diffuse specular
gl_FogParameters          vec4 color
gl_FogParameters          float density start end scale
"""

VARIABLES: Final = """
# Inputs of vertex shaders.

[130 300es opengl vert]
gl_VertexID         in int VertexId
[140 300es ARB_draw_instanced EXT_draw_instanced@110 opengl vert]
gl_InstanceID       in int InstanceId
[ARB_draw_instanced opengl vert]
gl_InstanceIDARB    in int InstanceId
[EXT_draw_instanced opengl vert]
gl_InstanceIDEXT    in int InstanceId
[vulkan vert]
gl_VertexIndex      in int VertexIndex
gl_InstanceIndex    in int InstanceIndex
[460 vert]
gl_BaseVertex       in int BaseVertex
gl_BaseInstance     in int BaseInstance
gl_DrawID           in int DrawIndex
[ARB_shader_draw_parameters@140 vert]
gl_BaseVertexARB    in int BaseVertex
gl_BaseInstanceARB  in int BaseInstance
gl_DrawIDARB        in int DrawIndex
[110-140 compat opengl vert]
gl_Vertex           in vec4 at:0
gl_Normal           in vec3 at:2
gl_Color            in vec4 at:3
gl_SecondaryColor   in vec4 at:4
gl_FogCoord         in float at:5
gl_MultiTexCoord0   in vec4 at:8
gl_MultiTexCoord1   in vec4 at:9
gl_MultiTexCoord2   in vec4 at:10
gl_MultiTexCoord3   in vec4 at:11
gl_MultiTexCoord4   in vec4 at:12
gl_MultiTexCoord5   in vec4 at:13
gl_MultiTexCoord6   in vec4 at:14
gl_MultiTexCoord7   in vec4 at:15

# What each vertex passes on.

[vert tese geom]
gl_Position             out vec4 Position per_vertex
[100es-100es vert]
gl_PointSize            out float PointSize per_vertex mediump
[vert]
gl_PointSize            out float PointSize per_vertex
[110 EXT_tessellation_point_size OES_tessellation_point_size tese]
gl_PointSize            out float PointSize per_vertex
[110 EXT_geometry_point_size OES_geometry_point_size geom]
gl_PointSize            out float PointSize per_vertex
[130 EXT_clip_cull_distance@300 vert tese geom]
gl_ClipDistance         out float[] ClipDistance per_vertex upto:gl_MaxClipDistances
[450 ARB_cull_distance@130 EXT_clip_cull_distance@300 vert tese geom]
gl_CullDistance         out float[] CullDistance per_vertex upto:gl_MaxCullDistances
[110-140 compat opengl vert tese geom]
gl_FrontColor           out vec4 per_vertex at:16
gl_FrontSecondaryColor  out vec4 per_vertex at:17
gl_BackColor            out vec4 per_vertex at:18
gl_BackSecondaryColor   out vec4 per_vertex at:19
gl_FogFragCoord         out float per_vertex at:20
gl_ClipVertex           out vec4 per_vertex at:21
gl_TexCoord             out vec4[] per_vertex at:22 upto:gl_MaxTextureCoords
[ARB_shader_viewport_layer_array vert tese]
gl_Layer                out int Layer
gl_ViewportIndex        out int ViewportIndex

# Tessellation shaders.

[tesc tese]
gl_PatchVerticesIn  in int PatchVertices
gl_PrimitiveID      in int PrimitiveId
[tesc]
gl_InvocationID     in int InvocationId
gl_TessLevelOuter   out float[4] TessLevelOuter patch
gl_TessLevelInner   out float[2] TessLevelInner patch
[320es tesc]
gl_BoundingBox      out vec4[2] patch at:30
[ARB_ES3_2_compatibility tesc]
gl_BoundingBoxARB   out vec4[2] patch at:30
[EXT_primitive_bounding_box tesc]
gl_BoundingBoxEXT   out vec4[2] patch at:30
[OES_primitive_bounding_box tesc]
gl_BoundingBoxOES   out vec4[2] patch at:30
[tese]
gl_TessCoord        in vec3 TessCoord
gl_TessLevelOuter   in float[4] TessLevelOuter patch
gl_TessLevelInner   in float[2] TessLevelInner patch

# Geometry shaders.

[geom]
gl_PrimitiveIDIn  in int PrimitiveId
gl_PrimitiveID    out int PrimitiveId
gl_Layer          out int Layer
[400 310es ARB_gpu_shader5@150 geom]
gl_InvocationID   in int InvocationId
[410 ARB_viewport_array@150 geom]
gl_ViewportIndex  out int ViewportIndex

# Inputs of fragment shaders.

[100es-100es frag]
gl_FragCoord         in vec4 FragCoord mediump
[100es frag]
gl_PointCoord        in vec2 PointCoord mediump
[120 frag]
gl_PointCoord        in vec2 PointCoord
[frag]
gl_FragCoord         in vec4 FragCoord
gl_FrontFacing       in bool FrontFacing
[130 EXT_clip_cull_distance@300 frag]
gl_ClipDistance      in float[] ClipDistance upto:gl_MaxClipDistances
[450 ARB_cull_distance@130 EXT_clip_cull_distance@300 frag]
gl_CullDistance      in float[] CullDistance upto:gl_MaxCullDistances
[150 320es EXT_geometry_shader@310 OES_geometry_shader@310 frag]
gl_PrimitiveID       in int PrimitiveId flat
[430 320es ARB_fragment_layer_viewport@150 EXT_geometry_shader@310 OES_geometry_shader@310 frag]
gl_Layer             in int Layer flat
[430 ARB_fragment_layer_viewport@150 frag]
gl_ViewportIndex     in int ViewportIndex flat
[450 310es ARB_ES3_1_compatibility@440 frag]
gl_HelperInvocation  in bool HelperInvocation
[400 ARB_sample_shading@130 frag]
gl_SampleID          in int SampleId flat
gl_SamplePosition    in vec2 SamplePosition
[400 ARB_gpu_shader5@150 frag]
gl_SampleMaskIn      in int[] SampleMask flat
[320es OES_sample_variables@300 frag]
gl_SampleID          in int SampleId flat lowp
gl_SamplePosition    in vec2 SamplePosition mediump
gl_SampleMaskIn      in int[] SampleMask flat upto:1
[110-140 compat opengl frag]
gl_Color             in vec4 per_vertex at:16
gl_SecondaryColor    in vec4 per_vertex at:17
gl_FogFragCoord      in float per_vertex at:20
gl_TexCoord          in vec4[] per_vertex at:22 upto:gl_MaxTextureCoords

# Outputs of fragment shaders. The core profile has dropped the colours, but compilers take them until 4.20.

[110-410 compat frag]
gl_FragColor          out vec4 at:0
gl_FragData           out vec4[gl_MaxDrawBuffers] at:0
[100es-100es frag]
gl_FragColor          out vec4 at:0 mediump
gl_FragData           out vec4[gl_MaxDrawBuffers] at:0 mediump
[110 300es frag]
gl_FragDepth          out float FragDepth
[EXT_frag_depth frag]
gl_FragDepthEXT       out float FragDepth
[400 ARB_sample_shading@130 frag]
gl_SampleMask         out int[] SampleMask
[320es OES_sample_variables@300 frag]
gl_SampleMask         out int[] SampleMask upto:1
[ARB_shader_stencil_export frag]
gl_FragStencilRefARB  out int FragStencilRefEXT

# Compute shaders.

[comp task mesh]
gl_NumWorkGroups         in uvec3 NumWorkgroups
gl_WorkGroupID           in uvec3 WorkgroupId
gl_LocalInvocationID     in uvec3 LocalInvocationId
gl_GlobalInvocationID    in uvec3 GlobalInvocationId
gl_LocalInvocationIndex  in uint LocalInvocationIndex

# Views and devices.

[EXT_multiview frag]
gl_ViewIndex    in int ViewIndex flat
[EXT_multiview vert tesc tese geom task mesh]
gl_ViewIndex    in int ViewIndex
[EXT_device_group frag]
gl_DeviceIndex  in int DeviceIndex flat
[EXT_device_group vert tesc tese geom comp task mesh rgen rint rahit rchit rmiss rcall]
gl_DeviceIndex  in int DeviceIndex

# OpenGL's state.

[opengl]
gl_DepthRange  uniform gl_DepthRangeParameters
[400 ARB_sample_shading@130 opengl]
gl_NumSamples  uniform int
[320es OES_sample_variables@300 opengl]
gl_NumSamples  uniform int lowp
[110-140 compat opengl]
gl_ModelViewMatrix                            uniform mat4
gl_ModelViewMatrixInverse                     uniform mat4
gl_ModelViewMatrixTranspose                   uniform mat4
gl_ModelViewMatrixInverseTranspose            uniform mat4
gl_ProjectionMatrix                           uniform mat4
gl_ProjectionMatrixInverse                    uniform mat4
gl_ProjectionMatrixTranspose                  uniform mat4
gl_ProjectionMatrixInverseTranspose           uniform mat4
gl_ModelViewProjectionMatrix                  uniform mat4
gl_ModelViewProjectionMatrixInverse           uniform mat4
gl_ModelViewProjectionMatrixTranspose         uniform mat4
gl_ModelViewProjectionMatrixInverseTranspose  uniform mat4
gl_TextureMatrix                              uniform mat4[gl_MaxTextureCoords]
gl_TextureMatrixInverse                       uniform mat4[gl_MaxTextureCoords]
gl_TextureMatrixTranspose                     uniform mat4[gl_MaxTextureCoords]
gl_TextureMatrixInverseTranspose              uniform mat4[gl_MaxTextureCoords]
gl_NormalMatrix                               uniform mat3
gl_NormalScale                                uniform float
gl_ClipPlane                                  uniform vec4[gl_MaxClipPlanes]
gl_Point                                      uniform gl_PointParameters
gl_FrontMaterial                              uniform gl_MaterialParameters
gl_BackMaterial                               uniform gl_MaterialParameters
gl_LightSource                                uniform gl_LightSourceParameters[gl_MaxLights]
gl_LightModel                                 uniform gl_LightModelParameters
gl_FrontLightModelProduct                     uniform gl_LightModelProducts
gl_BackLightModelProduct                      uniform gl_LightModelProducts
gl_FrontLightProduct                          uniform gl_LightProducts[gl_MaxLights]
gl_BackLightProduct                           uniform gl_LightProducts[gl_MaxLights]
gl_TextureEnvColor                            uniform vec4[gl_MaxTextureUnits]
gl_EyePlaneS                                  uniform vec4[gl_MaxTextureCoords]
gl_EyePlaneT                                  uniform vec4[gl_MaxTextureCoords]
gl_EyePlaneR                                  uniform vec4[gl_MaxTextureCoords]
gl_EyePlaneQ                                  uniform vec4[gl_MaxTextureCoords]
gl_ObjectPlaneS                               uniform vec4[gl_MaxTextureCoords]
gl_ObjectPlaneT                               uniform vec4[gl_MaxTextureCoords]
gl_ObjectPlaneR                               uniform vec4[gl_MaxTextureCoords]
gl_ObjectPlaneQ                               uniform vec4[gl_MaxTextureCoords]
gl_Fog                                        uniform gl_FogParameters

# Limits.

[]
gl_MaxVertexAttribs              const int 64
gl_MaxVertexTextureImageUnits    const int 32
gl_MaxCombinedTextureImageUnits  const int 80
gl_MaxTextureImageUnits          const int 32
gl_MaxDrawBuffers                const int 32
[110]
gl_MaxVertexUniformComponents    const int 4096
gl_MaxFragmentUniformComponents  const int 4096
[110-410 compat]
gl_MaxVaryingFloats  const int 64
[110]
gl_MaxLights         const int 32
gl_MaxClipPlanes     const int 6
gl_MaxTextureUnits   const int 32
gl_MaxTextureCoords  const int 32
[410 100es]
gl_MaxVertexUniformVectors    const int 128
gl_MaxFragmentUniformVectors  const int 16
[410 100es-100es]
gl_MaxVaryingVectors  const int 8
[300es]
gl_MaxVertexOutputVectors   const int 16
gl_MaxFragmentInputVectors  const int 15
[420 300es ARB_shading_language_420pack@130]
gl_MinProgramTexelOffset  const int -8
gl_MaxProgramTexelOffset  const int 7
[130]
gl_MaxVaryingComponents  const int 60
[130 EXT_clip_cull_distance@300]
gl_MaxClipDistances  const int 8
[450 ARB_cull_distance@130 EXT_clip_cull_distance@300]
gl_MaxCullDistances                 const int 8
gl_MaxCombinedClipAndCullDistances  const int 8
[150]
gl_MaxVertexOutputComponents     const int 64
gl_MaxFragmentInputComponents    const int 128
gl_MaxGeometryVaryingComponents  const int 64
[150 320es EXT_geometry_shader@310 OES_geometry_shader@310]
gl_MaxGeometryInputComponents        const int 64
gl_MaxGeometryOutputComponents       const int 128
gl_MaxGeometryTextureImageUnits      const int 16
gl_MaxGeometryOutputVertices         const int 256
gl_MaxGeometryTotalOutputComponents  const int 1024
gl_MaxGeometryUniformComponents      const int 1024
[400 320es ARB_tessellation_shader@150 EXT_tessellation_shader@310 OES_tessellation_shader@310]
gl_MaxTessControlInputComponents        const int 128
gl_MaxTessControlOutputComponents       const int 128
gl_MaxTessControlTextureImageUnits      const int 16
gl_MaxTessControlUniformComponents      const int 1024
gl_MaxTessControlTotalOutputComponents  const int 4096
gl_MaxTessEvaluationInputComponents     const int 128
gl_MaxTessEvaluationOutputComponents    const int 128
gl_MaxTessEvaluationTextureImageUnits   const int 16
gl_MaxTessEvaluationUniformComponents   const int 1024
gl_MaxTessPatchComponents               const int 120
gl_MaxPatchVertices                     const int 32
gl_MaxTessGenLevel                      const int 64
[410 ARB_viewport_array@150]
gl_MaxViewports  const int 16
[420 ARB_shader_image_load_store@130]
gl_MaxCombinedImageUnitsAndFragmentOutputs  const int 8
gl_MaxImageSamples                          const int 0
[420 310es ARB_shader_image_load_store@130]
gl_MaxImageUnits             const int 8
gl_MaxVertexImageUniforms    const int 0
gl_MaxFragmentImageUniforms  const int 8
gl_MaxCombinedImageUniforms  const int 8
[420 320es ARB_shader_image_load_store@130 EXT_geometry_shader@310 OES_geometry_shader@310]
gl_MaxGeometryImageUniforms  const int 0
[420 320es ARB_shader_image_load_store@130 EXT_tessellation_shader@310 OES_tessellation_shader@310]
gl_MaxTessControlImageUniforms     const int 0
gl_MaxTessEvaluationImageUniforms  const int 0
[430 310es ARB_ES3_1_compatibility@440]
gl_MaxCombinedShaderOutputResources  const int 8
[420 310es ARB_shader_atomic_counters]
gl_MaxVertexAtomicCounters          const int 0
gl_MaxFragmentAtomicCounters        const int 8
gl_MaxCombinedAtomicCounters        const int 8
gl_MaxAtomicCounterBindings         const int 1
gl_MaxVertexAtomicCounterBuffers    const int 0
gl_MaxFragmentAtomicCounterBuffers  const int 1
gl_MaxCombinedAtomicCounterBuffers  const int 1
gl_MaxAtomicCounterBufferSize       const int 16384
[420 320es ARB_shader_atomic_counters EXT_geometry_shader@310 OES_geometry_shader@310]
gl_MaxGeometryAtomicCounters        const int 0
gl_MaxGeometryAtomicCounterBuffers  const int 0
[420 320es ARB_shader_atomic_counters EXT_tessellation_shader@310 OES_tessellation_shader@310]
gl_MaxTessControlAtomicCounters           const int 0
gl_MaxTessEvaluationAtomicCounters        const int 0
gl_MaxTessControlAtomicCounterBuffers     const int 0
gl_MaxTessEvaluationAtomicCounterBuffers  const int 0
[430 310es ARB_compute_shader]
gl_MaxComputeUniformComponents     const int 1024
gl_MaxComputeTextureImageUnits     const int 16
gl_MaxComputeImageUniforms         const int 8
gl_MaxComputeAtomicCounters        const int 8
gl_MaxComputeAtomicCounterBuffers  const int 1
gl_MaxComputeWorkGroupCount        const ivec3 65535 65535 65535 highp
gl_MaxComputeWorkGroupSize         const ivec3 1024 1024 64 highp
[440 ARB_enhanced_layouts@140]
gl_MaxTransformFeedbackBuffers                const int 4
gl_MaxTransformFeedbackInterleavedComponents  const int 64
[450 320es ARB_ES3_1_compatibility@440 OES_sample_variables@300]
gl_MaxSamples  const int 4
"""
