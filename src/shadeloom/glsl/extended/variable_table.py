"""The built-in variables and constants that extensions add. A row is as in `builtins.variables`, with these notes:

+transposed     GLSL gives the transpose of SPIR-V's variable
+packed         GLSL gives its first two components as one 64-bit integer
+moves          it is volatile in ray tracing, where an invocation may change its subgroup
+Capability     using this constant needs that capability
"""

from typing import Final

VARIABLES: Final = """
# Subgroups.
[KHR_shader_subgroup_basic@140 comp task mesh]
gl_NumSubgroups  in uint NumSubgroups
gl_SubgroupID    in uint SubgroupId
[KHR_shader_subgroup_basic@140]
gl_SubgroupSize          in uint SubgroupSize mediump +moves
gl_SubgroupInvocationID  in uint SubgroupLocalInvocationId mediump +moves
[KHR_shader_subgroup_ballot@140]
gl_SubgroupEqMask  in uvec4 SubgroupEqMask +moves
gl_SubgroupGeMask  in uvec4 SubgroupGeMask +moves
gl_SubgroupGtMask  in uvec4 SubgroupGtMask +moves
gl_SubgroupLeMask  in uvec4 SubgroupLeMask +moves
gl_SubgroupLtMask  in uvec4 SubgroupLtMask +moves
[ARB_shader_ballot]
gl_SubGroupSizeARB        in uint SubgroupSize +moves
gl_SubGroupInvocationARB  in uint SubgroupLocalInvocationId +moves
gl_SubGroupEqMaskARB      in uvec4 SubgroupEqMask +moves +packed
gl_SubGroupGeMaskARB      in uvec4 SubgroupGeMask +moves +packed
gl_SubGroupGtMaskARB      in uvec4 SubgroupGtMask +moves +packed
gl_SubGroupLeMaskARB      in uvec4 SubgroupLeMask +moves +packed
gl_SubGroupLtMaskARB      in uvec4 SubgroupLtMask +moves +packed

# The memory model, and cooperative matrices.
[KHR_memory_scope_semantics]
gl_ScopeDevice              const int 1
gl_ScopeWorkgroup           const int 2
gl_ScopeSubgroup            const int 3
gl_ScopeInvocation          const int 4
gl_ScopeQueueFamily         const int 5
gl_SemanticsRelaxed         const int 0
gl_SemanticsAcquire         const int 0x2
gl_SemanticsRelease         const int 0x4
gl_SemanticsAcquireRelease  const int 0x8
gl_SemanticsMakeAvailable   const int 0x2000
gl_SemanticsMakeVisible     const int 0x4000
gl_SemanticsVolatile        const int 0x8000 highp
gl_StorageSemanticsNone     const int 0
gl_StorageSemanticsBuffer   const int 0x40
gl_StorageSemanticsShared   const int 0x100
gl_StorageSemanticsImage    const int 0x800
gl_StorageSemanticsOutput   const int 0x1000
[EXT_ray_tracing]
gl_ScopeShaderCallEXT  const int 6
[KHR_cooperative_matrix]
gl_MatrixUseA                            const int 0
gl_MatrixUseB                            const int 1
gl_MatrixUseAccumulator                  const int 2
gl_MatrixOperandsSaturatingAccumulation  const int 0x10
gl_CooperativeMatrixLayoutRowMajor       const int 0
gl_CooperativeMatrixLayoutColumnMajor    const int 1

# Task and mesh shaders. A name with a dot is a member of that array.
[EXT_mesh_shader task mesh]
gl_DrawID  in int DrawIndex
[ARB_shader_draw_parameters task mesh]
gl_DrawIDARB  in int DrawIndex
[EXT_mesh_shader mesh]
gl_PrimitivePointIndicesEXT               out uint[] PrimitivePointIndicesEXT
gl_PrimitiveLineIndicesEXT                out uvec2[] PrimitiveLineIndicesEXT
gl_PrimitiveTriangleIndicesEXT            out uvec3[] PrimitiveTriangleIndicesEXT
gl_MeshVerticesEXT.gl_Position            out vec4 Position
gl_MeshVerticesEXT.gl_PointSize           out float PointSize
gl_MeshVerticesEXT.gl_ClipDistance        out float[] ClipDistance upto:gl_MaxClipDistances
gl_MeshVerticesEXT.gl_CullDistance        out float[] CullDistance upto:gl_MaxCullDistances
gl_MeshPrimitivesEXT.gl_PrimitiveID       out int PrimitiveId perprimitive
gl_MeshPrimitivesEXT.gl_Layer             out int Layer perprimitive
gl_MeshPrimitivesEXT.gl_ViewportIndex     out int ViewportIndex perprimitive
gl_MeshPrimitivesEXT.gl_CullPrimitiveEXT  out bool CullPrimitiveEXT perprimitive
[EXT_fragment_shading_rate mesh]
gl_MeshPrimitivesEXT.gl_PrimitiveShadingRateEXT  out int PrimitiveShadingRateKHR perprimitive

# Ray tracing.
[EXT_ray_tracing rgen rint rahit rchit rmiss rcall]
gl_LaunchIDEXT    in uvec3 LaunchIdKHR
gl_LaunchSizeEXT  in uvec3 LaunchSizeKHR
[EXT_ray_tracing rint rahit rchit rmiss]
gl_WorldRayOriginEXT     in vec3 WorldRayOriginKHR
gl_WorldRayDirectionEXT  in vec3 WorldRayDirectionKHR
gl_RayTminEXT            in float RayTminKHR
gl_IncomingRayFlagsEXT   in uint IncomingRayFlagsKHR
[EXT_ray_tracing rint]
gl_RayTmaxEXT  in float RayTmaxKHR volatile
[EXT_ray_tracing rahit rchit rmiss]
gl_RayTmaxEXT  in float RayTmaxKHR
[EXT_ray_tracing rint rahit rchit]
gl_PrimitiveID             in int PrimitiveId
gl_InstanceID              in int InstanceId
gl_InstanceCustomIndexEXT  in int InstanceCustomIndexKHR
gl_GeometryIndexEXT        in int RayGeometryIndexKHR
gl_ObjectRayOriginEXT      in vec3 ObjectRayOriginKHR
gl_ObjectRayDirectionEXT   in vec3 ObjectRayDirectionKHR
gl_ObjectToWorldEXT        in mat4x3 ObjectToWorldKHR
gl_WorldToObjectEXT        in mat4x3 WorldToObjectKHR
gl_ObjectToWorld3x4EXT     in mat4x3 ObjectToWorldKHR +transposed
gl_WorldToObject3x4EXT     in mat4x3 WorldToObjectKHR +transposed
[EXT_ray_tracing rahit rchit]
gl_HitTEXT     in float RayTmaxKHR
gl_HitKindEXT  in uint HitKindKHR
[EXT_ray_cull_mask rint rahit rchit rmiss]
gl_CullMaskEXT  in uint CullMaskKHR
[EXT_ray_tracing_position_fetch rahit rchit]
gl_HitTriangleVertexPositionsEXT  in vec3[3] HitTriangleVertexPositionsKHR
[EXT_ray_tracing EXT_ray_query]
gl_RayFlagsNoneEXT                      const uint 0
gl_RayFlagsOpaqueEXT                    const uint 1
gl_RayFlagsNoOpaqueEXT                  const uint 2
gl_RayFlagsTerminateOnFirstHitEXT       const uint 4
gl_RayFlagsSkipClosestHitShaderEXT      const uint 8
gl_RayFlagsCullBackFacingTrianglesEXT   const uint 16
gl_RayFlagsCullFrontFacingTrianglesEXT  const uint 32
gl_RayFlagsCullOpaqueEXT                const uint 64
gl_RayFlagsCullNoOpaqueEXT              const uint 128
gl_HitKindFrontFacingTriangleEXT        const uint 0xFE
gl_HitKindBackFacingTriangleEXT         const uint 0xFF
[EXT_ray_flags_primitive_culling]
gl_RayFlagsSkipTrianglesEXT  const uint 256 +RayTraversalPrimitiveCullingKHR
gl_RayFlagsSkipAABBEXT       const uint 512 +RayTraversalPrimitiveCullingKHR
[EXT_opacity_micromap]
gl_RayFlagsForceOpacityMicromap2StateEXT  const uint 1024 +RayTracingOpacityMicromapEXT
[EXT_opacity_micromap_ray_query_mode]
gl_EnableOpacityMicromapEXT  const bool 0
[EXT_ray_query]
gl_RayQueryCommittedIntersectionNoneEXT       const uint 0
gl_RayQueryCommittedIntersectionTriangleEXT   const uint 1
gl_RayQueryCommittedIntersectionGeneratedEXT  const uint 2
gl_RayQueryCandidateIntersectionTriangleEXT   const uint 0
gl_RayQueryCandidateIntersectionAABBEXT       const uint 1

# Fragments.
[EXT_fragment_shader_barycentric frag]
gl_BaryCoordEXT         in vec3 BaryCoordKHR
gl_BaryCoordNoPerspEXT  in vec3 BaryCoordNoPerspKHR
[EXT_fragment_shading_rate frag]
gl_ShadingRateEXT  in int ShadingRateKHR flat
[EXT_fragment_shading_rate vert geom]
gl_PrimitiveShadingRateEXT  out int PrimitiveShadingRateKHR
[EXT_fragment_shading_rate]
gl_ShadingRateFlag2VerticalPixelsEXT    const int 1
gl_ShadingRateFlag4VerticalPixelsEXT    const int 2
gl_ShadingRateFlag2HorizontalPixelsEXT  const int 4
gl_ShadingRateFlag4HorizontalPixelsEXT  const int 8
[EXT_fragment_invocation_density frag]
gl_FragSizeEXT             in ivec2 FragSizeEXT flat
gl_FragInvocationCountEXT  in int FragInvocationCountEXT flat
[EXT_blend_func_extended frag]
gl_SecondaryFragColorEXT  out vec4 at:0 mediump
gl_SecondaryFragDataEXT   out vec4[1] at:0 mediump
[EXT_blend_func_extended]
gl_MaxDualSourceDrawBuffersEXT  const int 1
"""
