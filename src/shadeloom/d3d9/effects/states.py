"""The names of render states, by the effect runtime's own numbers, and of the values that the usual ones take."""

from functools import cache
from typing import Final

# A word with braces stands for one name for each choice in them.
_STATES: Final = """
    ZEnable FillMode ShadeMode ZWriteEnable AlphaTestEnable LastPixel SrcBlend DestBlend CullMode ZFunc
    AlphaRef AlphaFunc DitherEnable AlphaBlendEnable FogEnable SpecularEnable FogColor FogTableMode FogStart FogEnd
    FogDensity RangeFogEnable Stencil{Enable,Fail,ZFail,Pass,Func,Ref,Mask,WriteMask} TextureFactor
    Wrap{0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15} Clipping Lighting Ambient FogVertexMode ColorVertex LocalViewer
    NormalizeNormals {Diffuse,Specular,Ambient,Emissive}MaterialSource VertexBlend ClipPlaneEnable PointSize{,_Min,_Max}
    PointSpriteEnable PointScale{Enable,_A,_B,_C} MultiSample{AntiAlias,Mask} PatchEdgeStyle DebugMonitorToken
    IndexedVertexBlendEnable ColorWriteEnable TweenFactor BlendOp PositionDegree NormalDegree ScissorTestEnable
    SlopeScaleDepthBias AntialiasedLineEnable {Min,Max}TessellationLevel AdaptiveTess_{X,Y,Z,W}
    EnableAdaptiveTessellation TwoSidedStencilMode CCW_Stencil{Fail,ZFail,Pass,Func} ColorWriteEnable{1,2,3} BlendFactor
    SRGBWriteEnable DepthBias SeparateAlphaBlendEnable {SrcBlend,DestBlend,BlendOp}Alpha Color{Op,Arg0,Arg1,Arg2}
    Alpha{Op,Arg0,Arg1,Arg2} ResultArg BumpEnvMat{00,01,10,11} TexCoordIndex BumpEnvL{Scale,Offset}
    TextureTransformFlags Constant NPatchMode FVF {Projection,View,World,Texture}Transform
    Material{Diffuse,Ambient,Specular,Emissive,Power}
    Light{Type,Diffuse,Specular,Ambient,Position,Direction,Range,Falloff} LightAttenuation{0,1,2}
    Light{Theta,Phi,Enable}
    VertexShader PixelShader VertexShaderConstant{F,B,I,,1,2,3,4} PixelShaderConstant{F,B,I,,1,2,3,4}
    Texture Address{U,V,W} BorderColor {Mag,Min,Mip}Filter MipMapLodBias MaxMipLevel MaxAnisotropy SRGBTexture
    ElementIndex DMapOffset Sampler
"""

# The states, and then the names of their values from 0. A dash is a value that has none.
_VALUES: Final = {
    "FillMode": "- Point Wireframe Solid",
    "ShadeMode": "- Flat Gouraud Phong",
    "CullMode": "- None CW CCW",
    "{Src,Dest}Blend {Src,Dest}BlendAlpha": """- Zero One SrcColor InvSrcColor SrcAlpha InvSrcAlpha DestAlpha
        InvDestAlpha DestColor InvDestColor SrcAlphaSat BothSrcAlpha BothInvSrcAlpha BlendFactor InvBlendFactor""",
    "BlendOp{,Alpha}": "- Add Subtract RevSubtract Min Max",
    "{Z,Alpha,Stencil,CCW_Stencil}Func": "- Never Less Equal LessEqual Greater NotEqual GreaterEqual Always",
    "Stencil{Fail,ZFail,Pass} CCW_Stencil{Fail,ZFail,Pass}": "- Keep Zero Replace IncrSat DecrSat Invert Incr Decr",
    "Fog{Table,Vertex}Mode": "None Exp Exp2 Linear",
    "Address{U,V,W}": "- Wrap Mirror Clamp Border MirrorOnce",
    "{Mag,Min,Mip}Filter": "None Point Linear Anisotropic - - PyramidalQuad GaussianQuad",
}


def _expand(words: str) -> list[str]:
    names = []
    for word in words.split():
        before, _, rest = word.partition("{")
        choices, _, after = rest.partition("}")
        names += [before + choice + after for choice in choices.split(",")]
    return names


@cache
def state_names() -> list[str]:
    return _expand(_STATES)


@cache
def _value_names() -> dict[tuple[str, int], str]:
    return {
        (state, value): name
        for states, names in _VALUES.items()
        for state in _expand(states)
        for value, name in enumerate(names.split())
        if name != "-"
    }


def value_name(state: str, value: object) -> str | None:
    """Such as "Linear", for the value 2 of MinFilter."""
    return _value_names().get((state, value)) if isinstance(value, int) else None
