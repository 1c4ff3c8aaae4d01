// Uses each kind of resource. The two stages share a function that samples.
struct Corner
{
    float2 uv;
    float2 place @attribute(3);
};

struct Passed
{
    float4 clip @position;
    float2 uv;
    float fade;
    int layer;
};

struct Placing
{
    float2 shift;
    float fades[2];
};

struct Painted
{
    float depth @depth;
    float4 color @color(0);
};

function float4 look_up(texture2d map, float2 uv)
{
    return sample(map, uv);
}

function float2 shift_of(Placing placing)
{
    return placing.shift;
}

function @vertex Passed place(Corner c @inputs, Placing placing @uniform(0), float2 steps[2] @storage(0),
                              texture2d bumps @texture(0))
{
    var float2 at = c.place + shift_of(placing) + steps[1] + look_up(bumps, c.uv).xy;
    return Passed(float4(at, 0, 1), c.uv, placing.fades[0], 3);
}

function @fragment Painted paint(Passed p @inputs, texture2d map @texture(0))
{
    if p.layer != 3 {
        discard;
    }
    return Painted(p.clip.z, look_up(map, p.uv) * p.fade);
}
