// Reads one JSON request a line, and answers each with a line. For {code, pipeline} that is Tint's complaint, or null.
// For {code, buffers, constants, groups} it is {complaint, buffers}, with their contents after a dispatch, in base 64.
// The arguments are the package's main file, the descriptor to answer on, and Dawn's back end.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { create, globals } = await import(pathToFileURL(process.argv[2]));
globalThis.gpu = create([`backend=${process.argv[4]}`]); // Dawn crashes if this is collected.
const adapter = await gpu.requestAdapter();
const requiredFeatures = [...adapter.features].filter((name) => !name.startsWith("chromium"));
const device = await adapter.requestDevice({ requiredFeatures });

async function complaint({ code, pipeline }) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  if (pipeline) {
    device.createComputePipeline({ layout: "auto", compute: { module } });
  }
  const { messages } = await module.getCompilationInfo();
  const failure = await device.popErrorScope();
  const error = messages.find((message) => message.type === "error");
  return error ? `line ${error.lineNum}: ${error.message}` : (failure?.message ?? null);
}

async function dispatch({ code, buffers, constants, groups }) {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;
  device.pushErrorScope("validation");
  const compute = { module: device.createShaderModule({ code }), constants };
  const sets = Array.from({ length: Math.max(...buffers.map((each) => each.set)) + 1 }, (_, set) =>
    buffers.filter((each) => each.set === set),
  );
  const visibility = globals.GPUShaderStage.COMPUTE;
  const bindGroupLayouts = sets.map((set) =>
    device.createBindGroupLayout({ entries: set.map(({ binding, type }) => ({ binding, visibility, buffer: { type } })) }),
  );
  const pipeline = device.createComputePipeline({ layout: device.createPipelineLayout({ bindGroupLayouts }), compute });
  const made = buffers.map(({ data }) => {
    const bytes = Buffer.from(data, "base64");
    const buffer = device.createBuffer({ size: bytes.length, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  });
  const commands = device.createCommandEncoder();
  const computing = commands.beginComputePass();
  computing.setPipeline(pipeline);
  sets.forEach((set, number) => {
    const entries = set.map((each) => ({ binding: each.binding, resource: { buffer: made[buffers.indexOf(each)] } }));
    computing.setBindGroup(number, device.createBindGroup({ layout: bindGroupLayouts[number], entries }));
  });
  computing.dispatchWorkgroups(...groups);
  computing.end();
  const copies = made.map((buffer) => {
    const copy = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
    commands.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
    return copy;
  });
  device.queue.submit([commands.finish()]);
  const failure = await device.popErrorScope();
  await Promise.all(copies.map((copy) => copy.mapAsync(globals.GPUMapMode.READ)));
  const contents = copies.map((copy) => Buffer.from(copy.getMappedRange()).toString("base64"));
  return { complaint: failure?.message ?? null, buffers: contents };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = await (request.buffers ? dispatch : complaint)(request);
  writeFileSync(Number(process.argv[3]), JSON.stringify(answer) + "\n");
}
process.exit(0);
